# shellcheck shell=bash
# What the recipes for C++ share.

# older_headers: fills /opt/older-headers. With that folder on the search path, a standard header
# brings in those that it did in GCC 9's library, where <iostream> was enough for uint64_t.
older_headers() {
	local header others other
	mkdir -p "$ROOT/opt/older-headers"
	while read -r header others; do
		{
			echo "#include_next <$header>"
			echo '#if __cplusplus >= 201103L'
			for other in $others; do
				echo "#include <$other>"
			done
			echo '#endif'
		} >"$ROOT/opt/older-headers/$header"
	done <<-'EOF'
		algorithm limits utility
		array stdexcept string utility
		functional array
		map array
		memory array
		mutex chrono
		regex algorithm cstring map memory vector
		string cstdint
		thread chrono memory
		unordered_map array limits
		unordered_set array limits
	EOF
}
