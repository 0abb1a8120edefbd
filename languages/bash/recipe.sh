# shellcheck shell=bash
debian bc gawk
