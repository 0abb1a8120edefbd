# shellcheck shell=bash
debian ldc gcc libc6-dev
# GCC is here to drive the linker.
rm -f "$ROOT"/usr/libexec/gcc/*/*/{cc1,lto1} "$ROOT"/usr/bin/*lto-dump* "$ROOT"/usr/lib/gcc/*/*/lib*san.a
