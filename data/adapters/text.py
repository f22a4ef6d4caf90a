#!/usr/bin/env python3
"""An answer validator for a problem that came without one. An answer must be whole lines of text."""

import re
import sys

TEXT = re.compile(rb"[^\x00-\x08\x0b-\x1f\x7f]*\n")

sys.exit(42 if TEXT.fullmatch(sys.stdin.buffer.read()) else 43)
