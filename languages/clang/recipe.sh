# shellcheck shell=bash
# shellcheck source=languages/common/cxx-lib.sh
source "$(dirname "$0")/cxx-lib.sh"

debian "clang-$VERSION" "libclang-rt-$VERSION-dev" "llvm-$VERSION" libgnustep-base-dev
llvm=/usr/lib/llvm-$VERSION
ln -s "$llvm"/bin/{clang,clang++,llvm-symbolizer} "$ROOT/usr/local/bin"
older_headers

# Clang looks neither in GNUstep's folder nor in GCC's, which has the headers of Objective-C's runtime.
inside sh -c 'ln -s /usr/include/*/GNUstep/* /usr/lib/gcc/*/*/include/objc /usr/local/include'
# Foundation would put this before TZ. Without it, the default zone is still UTC.
rm "$ROOT/etc/localtime"

# Of LLVM's tools, only the one that gives the sanitizers their line numbers is wanted.
find "$ROOT$llvm/bin" -type f ! -name 'clang*' ! -name llvm-symbolizer -delete
find "$ROOT$llvm/bin" "$ROOT/usr/bin" -lname '*llvm*' -xtype l -delete
find "$ROOT$llvm/lib/clang" -name 'libclang_rt.*-i386.*' -delete
# GNUstep's package brings GCC, of which Clang needs only the headers and libgcc.
trim_gcc 'cc1*' lto1
rm -rf "$ROOT"/usr/lib32 "$ROOT"/usr/lib/*/{lib*san.so*,libclang-"$VERSION".so*,libgnustep-base.a}
