#!/bin/sh
# Wrong: the greatest value may be negative.
tail -n 1 | tr ' ' '\n' | awk 'BEGIN { best = 0 } $1 > best { best = $1 } END { print best }'
