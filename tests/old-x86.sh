#!/usr/bin/env bash
# old-x86.sh STONEMILL: the release binary on an emulated x86 without AVX2.
set -euo pipefail
readonly stonemill=$1
scripts/need-packages qemu-user

old_x86() { qemu-x86_64 -cpu Nehalem "$stonemill" "$@"; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for test in ankgame:mixed ankgame:tiny ankgame:giant puppygm:uniform seqnim:uniform; do
    "$stonemill" gen "${test%:*}" --profile "${test#*:}" --size 8M -o "$work/in" --answers "$work/ans"
    old_x86 solve "${test%:*}" "$work/in" --stats 2>"$work/stats" | cmp - "$work/ans"
    grep -q 'portable kernel' "$work/stats"
done
{ old_x86 solve ankgame data/ankgame/sample.in --kernel avx2 2>&1 || true; } | grep -q 'cannot run the avx2 kernel'
echo "x86 without AVX2: right answers from the portable kernel"
