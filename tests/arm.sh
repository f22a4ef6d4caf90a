#!/usr/bin/env bash
# arm.sh TOOLS: the unit tests on emulated Arm. Emulation says nothing about speed.
set -euo pipefail
readonly target=aarch64-unknown-linux-gnu
scripts/need-packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

PATH=$(scripts/need-targets "$1" $target)
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64
# Under qemu an indirect jump is slow, and each call into a shared library is one.
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS="-C target-feature=+crt-static"
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/cross
# The tools have no code that depends on the processor, so they are left out. The skipped tests use no kernel either,
# and emulation makes them slow. It also has no Landlock or seccomp.
cargo test --locked --target $target --lib --no-default-features --features judge -- \
    --skip what_is_generated_is_legal --skip a_script_past_a_limit --skip confine
