# shellcheck shell=bash
debian ruby ruby-minitest ruby-test-unit
