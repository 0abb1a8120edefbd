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

# GCC looks in stdc++.h.gch/ only when a program includes <bits/stdc++.h>, and takes the file that
# was built with matching flags, if there is one. These are the flags of manifest.json.
step "Precompiling <bits/stdc++.h>"
header=$(inside find /usr/include -path '*/bits/stdc++.h')
mkdir "$ROOT$header.gch"
inside g++ -O2 -std=c++20 -x c++-header "$header" -o "$header.gch/c++20-O2" &
inside g++ -std=c++17 -x c++-header "$header" -o "$header.gch/c++17"
wait $!
inside g++ -std=gnu++14 -fno-unreachable-traps -x c++-header "$header" -o "$header.gch/gnu++14" &
inside g++ -x c++-header "$header" -o "$header.gch/default"
wait $!
