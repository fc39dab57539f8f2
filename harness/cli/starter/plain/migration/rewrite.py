import json
import math
import sys
from pathlib import Path

prices = json.loads(Path(sys.argv[1]).read_bytes())["prices"]

print(json.dumps({"total": math.fsum(prices), "items": len(prices)}, indent=2))
