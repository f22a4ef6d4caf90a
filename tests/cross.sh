#!/usr/bin/env bash
# cross.sh STONEMILL TOOLS: the scanner's and the engine's tests on emulated Arm, and the release
# binary on an emulated x86 without AVX2. Emulation says nothing about speed.
set -euo pipefail
readonly stonemill=$1 target=aarch64-unknown-linux-gnu
scripts/need-packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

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

PATH=$(scripts/need-targets "$2" $target)
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/cross
# These use no kernel of their own, and emulation makes them slow. It also has no Landlock or seccomp.
cargo test --locked --target $target --lib -- --skip what_is_generated_is_legal --skip a_script_past_a_limit \
    --skip tools::stress --skip tools::loadtest --skip confine
# One sample is not worth optimising for.
cargo run --quiet --locked --target $target --config profile.dev.package.stonemill.opt-level=0 -- \
    solve ankgame data/ankgame/sample.in --stats 2>&1 | grep 'neon kernel'
