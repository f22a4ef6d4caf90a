#!/usr/bin/env bash
# Installs the last commit from git, and the crate that `cargo package` builds, and runs every
# command of each where no source is to be found.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The dependencies of the release build are reused, but its binary is not overwritten.
CARGO_BUILD_BUILD_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
export CARGO_BUILD_BUILD_DIR CARGO_TARGET_DIR=$work/target
# What is tested is which files arrive, so the crate is not optimised.
install() {
    cargo install --quiet --locked --config profile.release.package.stonemill.opt-level=0 "$@"
}

# Cargo reads the settings of a path by itself. Given twice, their flags would differ, and all would be built again.
install --config "$PWD/.cargo/config.toml" --git "file://$PWD" stonemill --root "$work/from-git"
cargo package --quiet --locked --no-verify --allow-dirty
mkdir "$work/crate" "$work/elsewhere"
tar -xzf "$CARGO_TARGET_DIR"/package/stonemill-*.crate -C "$work/crate" --strip-components 1
install --path "$work/crate" --root "$work/from-crate"
rm -r "$work/crate"

cd "$work/elsewhere"
for origin in from-git from-crate; do
    stonemill=$work/$origin/bin/stonemill
    "$stonemill" gen ankgame -o a.in --answers a.ans
    "$stonemill" validate ankgame a.in
    "$stonemill" solve ankgame a.in | "$stonemill" check ankgame a.in - a.ans
    "$stonemill" infer a.in -o "format-$origin.ctd"
    "$stonemill" validate "format-$origin.ctd" a.in
    "$stonemill" cut ankgame a.in --case 1- | "$stonemill" split ankgame --cases 400 -o "parts-$origin" --answers
    "$stonemill" run any "parts-$origin" --time-limit 30 -- "$stonemill" solve ankgame
    "$stonemill" explain seqnim 1 2 | grep 'answer: Second'
    "$stonemill" stress puppygm --budget 5tests --time-limit 30 -- "$stonemill" solve puppygm
    "$stonemill" package puppygm --format bapc -o "$origin/puppygm"
    test -s "$origin/puppygm/submissions/accepted/plain.py"
    "$stonemill" loadtest puppygm --only time-under.cpp --submit 'sh -c "echo AC"' | grep '1 of 1'
    "$stonemill" bench ankgame a.in --runs 1 --svg a.svg | grep 'Serial share'
    "$stonemill" bench io a.in --runs 1 --block 1MiB | grep 'Fastest reading'
    "$stonemill" completions bash | grep -c stress
    "$stonemill" man | grep -c stress
    echo "installed $origin: every command ran"
done
