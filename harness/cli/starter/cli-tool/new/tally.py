"""The made-up tool in Python."""

import re
import sys
from collections import Counter

if len(sys.argv) < 2 or not re.fullmatch("[1-9]", sys.argv[1]):
    print("usage: tally FIELD", file=sys.stderr)
    sys.exit(2)

field = int(sys.argv[1])
counts = Counter()
for number, line in enumerate(sys.stdin, start=1):
    values = line.split()
    if len(values) < field:
        print(f"tally: line {number} is too short", file=sys.stderr)
    else:
        counts[values[field - 1]] += 1

for value, count in counts.items():
    print(count, value)
