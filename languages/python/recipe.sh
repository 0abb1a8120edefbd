# shellcheck shell=bash
# The first lines of each requirements-VERSION.txt give the command that makes it.

pip_install() {
	inside python3 -m pip install --quiet --no-cache-dir --no-compile --disable-pip-version-check \
		--root-user-action=ignore "$@"
}

# The root is read-only, so a module without valid bytecode would be compiled again by every job.
# The packages' own test suites are left out: they are large, and no program imports them.
precompile() {
	inside python3 -W ignore -c '
import compileall, os, re, sys
for folder in filter(os.path.isdir, sys.path):
    compileall.compile_dir(folder, rx=re.compile("/tests?/"), quiet=2, workers=0)'
}

add_libraries() {
	pip_install "$@"
	precompile
}

# Binary wheels expect the system to have the C++ runtime.
case $VERSION in
3.13)
	debian python3 python3-pip libstdc++6 "${SYSTEM_LIBRARIES[@]}"
	# pip needs neither, and could not replace Debian's packaging module with the pinned one.
	inside dpkg --purge --force-depends python3-wheel python3-packaging
	rm "$ROOT/usr/lib/python3.13/EXTERNALLY-MANAGED"
	ln -s /usr/bin/python3 "$ROOT/usr/local/bin/python"
	;;
3.10)
	debian ca-certificates libstdc++6
	conda /opt/python python=3.10.22 pip=26.2.1
	ln -s /opt/python/bin/{python,python3,pip,pip3,pytest} "$ROOT/usr/local/bin"
	;;
*) die "there is no recipe for Python $VERSION" ;;
esac

step "Installing Python packages"
cp "$RECIPE/requirements-$VERSION.txt" "$ROOT/tmp/requirements.txt"
pip_install --require-hashes --only-binary :all: --requirement /tmp/requirements.txt
precompile

# A job starts warm only if its variables are exactly the template's: those that every box has, and
# the manifest's.
step "Preparing the warm start"
install -D -m 644 "$RECIPE/../python/warm/usercustomize.py" "$ROOT/opt/harness/warm/usercustomize.py"
inside python3 -m compileall -q /opt/harness/warm
variables=$(inside python3 -c '
import json, shlex, sys
print(shlex.join(f"{name}={value}" for name, value in json.load(sys.stdin)["env"].items()))' <"$RECIPE/manifest.json")
install -m 755 /dev/stdin "$ROOT/opt/harness/template" <<SCRIPT
#!/bin/sh
exec /usr/bin/env -i PATH=/usr/local/bin:/usr/bin:/bin HOME=/box LANG=C.UTF-8 USER=box LOGNAME=box \\
	SHELL=/bin/bash $variables PYTHONPATH=/opt/harness/warm python3 /box/template "\$1"
SCRIPT
