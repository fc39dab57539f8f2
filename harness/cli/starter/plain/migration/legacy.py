import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    order = json.load(file)

total = 0.0
for price in order["prices"]:
    total = total + price

print(json.dumps({"items": len(order["prices"]), "total": total}))
