# shellcheck shell=bash
debian r-base-core
