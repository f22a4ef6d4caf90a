#!/usr/bin/env python3
"""An answer validator for a problem that came without one.

A test that came with the package must have the answer that came with it. Any other answer must be whole lines of text.
"""

import hashlib
import re
import sys
from pathlib import Path

# Each line has the SHA-256 of an input, and that of its answer. Remove a test's line before you change its answer.
KNOWN = """
"""
TEXT = re.compile(rb"[^\x00-\x08\x0b-\x1f\x7f]*\n")

answer = sys.stdin.buffer.read()
test = hashlib.sha256(Path(sys.argv[1]).read_bytes()).hexdigest()
if test in KNOWN:
    is_valid = f"{test} {hashlib.sha256(answer).hexdigest()}" in KNOWN
else:
    is_valid = TEXT.fullmatch(answer) is not None
sys.exit(42 if is_valid else 43)
