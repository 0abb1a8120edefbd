# shellcheck shell=bash
# Racket loads OpenSSL and SQLite on demand, so its package only recommends or omits them.
debian racket libsqlite3-0 libssl3t64
