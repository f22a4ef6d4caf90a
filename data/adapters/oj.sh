#!/bin/sh
# For `oj test --judge-command ./judge`: asks the Kattis output validator beside this file, which is built on first use.
validator=$(dirname "$0")/output_validator
input=$1 output=$2 answer=$3
set --
[ -e "$validator/built" ] || (cd "$validator" && ./build && touch built) || exit 2
feedback=$(mktemp -d)
"$validator/run" "$input" "$answer" "$feedback/" "$@" <"$output"
code=$?
cat "$feedback/judgemessage.txt" 2>/dev/null
rm -r "$feedback"
[ "$code" = 42 ]
