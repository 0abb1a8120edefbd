#!/bin/sh
# embed.sh FILE...: prints C that defines what harness.h declares.
set -eu
echo '#include "fcgi/fusion/harness.h"'
for file; do
	name=${file##*/}
	name=${name%.*}
	echo "static const unsigned char ${name}[] = {"
	od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
	echo "0 };"
	echo "const struct bytes harness_$name = { (const char *)$name, sizeof $name - 1 };"
done
