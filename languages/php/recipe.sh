# shellcheck shell=bash
debian php-cli php-bcmath php-gmp php-mbstring
