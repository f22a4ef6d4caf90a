#!/bin/sh
# The greatest value of a test of list.ctd.
tail -n 1 | tr ' ' '\n' | sort -n | tail -n 1
