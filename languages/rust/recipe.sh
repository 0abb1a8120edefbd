# shellcheck shell=bash
release=$VERSION.0
target=$(uname -m)-unknown-linux-gnu

debian gcc libc6-dev
# conda-forge's package would bring a second GCC and C library.
conda /opt/rust --no-deps "rust=$release" "rust-std-$target=$release"

step "Building the crates for tests"
cp -r "$RECIPE/build" "$ROOT/tmp/crates"
cargo() {
	inside env --chdir=/tmp/crates RUSTC=/opt/rust/bin/rustc /opt/rust/bin/cargo "$@"
}
cargo fetch --target "$target"
for file in "$ROOT"/root/.cargo/registry/cache/*/*.crate; do
	verify "$file" "$(awk -v name="${file##*/}" '$2 == name { print $1 }' "$RECIPE/build/crates.sha256")"
done
cargo build --release --offline
mkdir "$ROOT/opt/crates"
cp "$ROOT"/tmp/crates/target/release/deps/*.rlib "$ROOT/opt/crates"

find "$ROOT/opt/rust/bin" -mindepth 1 ! -name rustc -delete
rm -rf "$ROOT"/opt/rust/{etc,libexec,share/man} "$ROOT"/opt/rust/share/doc/rust/html \
	"$ROOT/opt/rust/lib/rustlib/$target"/{bin/{llvm-*,self-contained,wasm-*},lib/{libLLVM*,librustc-*_rt.*}}
# GCC is here only to drive the linker.
rm -f "$ROOT"/usr/libexec/gcc/*/*/{cc1,lto1} "$ROOT"/usr/bin/*lto-dump* "$ROOT"/usr/lib/gcc/*/*/lib*san.a
ln -s /opt/rust/bin/rustc "$ROOT/usr/local/bin"
