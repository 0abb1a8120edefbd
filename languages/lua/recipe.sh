# shellcheck shell=bash
debian lua5.4 lua-unit
