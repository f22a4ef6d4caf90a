#!/bin/sh
# Runs a testlib validator as a Kattis input validator, which accepts with 42.
"$(dirname "$0")/run-validator" "$@" && exit 42
exit 43
