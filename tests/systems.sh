#!/usr/bin/env bash
# systems.sh TOOLS: type-checks the library and the tool for macOS and Windows. Nothing is linked or
# run. The C of zstd, libdeflate and ring needs each system's own compiler, so their build scripts are left out.
set -euo pipefail
readonly targets=(aarch64-apple-darwin x86_64-pc-windows-msvc)
PATH=$(scripts/need-targets "$1" "${targets[@]}")
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/cross
ring=$(cargo metadata --locked --format-version 1 | grep -oP '"links":"\Kring_core[^"]*')

for target in "${targets[@]}"; do
    for features in --features=cli --no-default-features; do
        cargo check --quiet --locked --target "$target" "$features" \
            --config "target.$target.zstd.rustc-link-lib=['zstd']" \
            --config "target.$target.libdeflate.rustc-link-lib=['deflate']" \
            --config "target.$target.$ring.rustc-link-lib=['ring']" \
            --config "target.$target.rustflags=['-Dwarnings']"
    done
    echo "$target: type-checked, with and without the tool"
done
