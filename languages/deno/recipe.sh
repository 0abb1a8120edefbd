# shellcheck shell=bash
debian
conda /opt/deno deno=2.8.0
ln -s /opt/deno/bin/deno "$ROOT/usr/local/bin"
