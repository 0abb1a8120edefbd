# shellcheck shell=bash
debian iverilog
