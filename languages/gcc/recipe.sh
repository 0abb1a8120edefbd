# shellcheck shell=bash
# shellcheck source=languages/common/cxx-lib.sh
source "$(dirname "$0")/cxx-lib.sh"

debian g++ libboost-dev libssl-dev
rm "$ROOT"/usr/bin/*lto-dump*
older_headers

# `#pragma GCC target` does not reach the constructors and destructors that the compiler writes, so
# those of a container cannot inline its allocator's, and fail if they must.
sed -Ezi 's/__attribute__\(\(__always_inline__\)\)([^;{(]*allocator\()/\1/g' \
	"$ROOT/usr/include/c++/$VERSION"/bits/{,new_}allocator.h

# precompile HEADER: precompiles it for each line of options on stdin. When a program's first
# #include names HEADER, GCC looks in HEADER.gch/ for a file that was made with matching options.
precompile() {
	mkdir "$ROOT$1.gch"
	# One takes most of a GiB, so few run at once.
	# shellcheck disable=SC2016 # the inner shell expands them
	inside xargs -L 1 -P $(($(nproc) > 3 ? 4 : 2)) \
		sh -c 'exec g++ -w "$@" -x c++-header "$0" -o "$0.gch/${1#*=}$2"' "$1"
}

step "Precompiling <bits/stdc++.h>"
cp "$RECIPE"/build/*.[ch] "$ROOT/tmp"
install_harness
inside gcc -shared -fPIC -o /tmp/instantiate.so /tmp/instantiate.c
inside gcc -shared -fPIC -s -o /opt/harness/precompiled.so /tmp/precompiled.c
header=$(inside find /usr/include -path '*/bits/stdc++.h')
cp -p "$ROOT$header" "$WORK/header"
cat "$RECIPE/build/rehearsal.cpp" >>"$ROOT$header"
# Each line adds about 25 MB to the bundle. One for -O2 also serves -O3. The slowest come first.
sed 's|$| -D__precompiled -fplugin=/tmp/instantiate.so|' <<-'EOF' | precompile "$header"
	-std=c++23 -O0
	-std=c++23 -O2
	-std=gnu++23 -O2
	-std=c++20 -O0
	-std=c++20 -O2
	-std=gnu++20 -O2
	-std=c++17 -O0
	-std=c++17 -O2
	-std=gnu++17 -O0
	-std=gnu++17 -O2
	-std=gnu++14 -O0 -fno-unreachable-traps
EOF
cp -p "$WORK/header" "$ROOT$header"

# These are the options of manifest.json.
step "Precompiling <iostream>"
precompile "/usr/include/c++/$VERSION/iostream" <<-'EOF'
	-std=c++20 -O2 -D__precompiled_usual
	-std=c++17 -O0 -D__precompiled_usual
	-std=gnu++17 -O0 -D__precompiled_usual
	-std=gnu++14 -O0 -D__precompiled_older -isystem /opt/older-headers -fno-unreachable-traps
EOF

ln -s /opt/harness/g++ "$ROOT/usr/local/bin/g++"
ln -s /opt/harness/g++ "$ROOT/usr/local/bin/c++"
