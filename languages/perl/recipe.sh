# shellcheck shell=bash
debian perl libdata-compare-perl libtest-deep-perl
