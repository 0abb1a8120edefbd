# shellcheck shell=bash
# Bash completion. Commands, options and languages come from the program, so none is listed twice.

_squashbox_words() {
	local program=$1 command=$2 previous=$3 current=$4
	if [[ $current == -* ]]; then
		"$program" ${command:+"$command"} --help | grep -oE -- '--[a-z][a-z0-9-]*'
		echo --help
		return
	fi
	case $command/$previous in
	/* | help/help) "$program" --help | awk '/^  [a-z]/ { print $1 }' ;;
	*/--front) printf '%s\n' nginx caddy none ;;
	*/-l | */--language | info/* | uninstall/* | benchmark/benchmark)
		"$program" list --installed --names | sed 'p; s/@.*//'
		;;
	install/--file | install/--recipe | install/--with | install/--sha256) ;;
	install/*) "$program" list --names | sed 'p; s/@.*//' ;;
	key/revoke | key/usage | problem/--key | problem/--with | problem/--from)
		"$program" key list | awk '{ print $1 }'
		;;
	problem/show | problem/share | problem/remove | problem/move)
		"$program" problem list | awk 'NR > 1 { print $1 }'
		;;
	"$command/$command")
		"$program" "$command" --help | awk '/^(Usage:| +or:) / && $4 ~ /^[a-z]+$/ { print $4 }'
		;;
	esac
}

_squashbox() {
	# Bash may have split the word at '@'. The reply replaces only what it calls the word, $2.
	local line=${COMP_LINE:0:COMP_POINT} words word
	local current=${line##*[[:space:]]}
	read -ra words <<<"${line%"$current"}"
	COMPREPLY=()
	[[ " ${words[*]} " != *" -- "* ]] || return 0
	while read -r word; do
		[[ $word != "$current"* ]] || COMPREPLY+=("${word:${#current}-${#2}}")
	done < <(_squashbox_words "$1" "${words[1]:-}" "${words[-1]}" "$current" 2>/dev/null | sort -u)
}

complete -o default -F _squashbox squashbox
