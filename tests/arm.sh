#!/usr/bin/env bash
# arm.sh TOOLS: the unit tests and the tool on emulated Arm. Emulation says nothing about speed.
set -euo pipefail
readonly target=aarch64-unknown-linux-gnu
scripts/need-packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

PATH=$(scripts/need-targets "$1" $target)
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
# Under qemu an indirect jump is slow, and each call into a shared library is one.
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS="-C target-feature=+crt-static"
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/cross
tests=$(cargo test --locked --target $target --lib --no-run --message-format json-render-diagnostics |
    grep -oP '"executable":"\K[^"]+')
# The skipped tests use no kernel of their own, and emulation makes them slow. It also has no Landlock or seccomp.
# qemu 7 takes longer to start a thread for each that has ended, so every test gets a process of its own.
qemu-aarch64 "$tests" --list --format terse \
    --skip script::tests::generating --skip script::tests::columns::ordinary --skip long_loops_are_generated \
    --skip ten_million --skip what_is_generated_is_legal --skip a_script_past_a_limit --skip tools::stress \
    --skip tools::loadtest --skip confine |
    grep -oP '.*(?=: test$)' | xargs -n 1 qemu-aarch64 "$tests" --exact | grep -vE '^(running 1 test)?$'
# One sample is not worth optimising for.
cargo run --quiet --locked --target $target --config profile.dev.package.stonemill.opt-level=0 -- \
    solve ankgame data/ankgame/sample.in --stats 2>&1 | grep 'neon kernel'
