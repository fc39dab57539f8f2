"""A made-up job: sums one day's orders by region, into a CSV file."""

import csv
import sys
from pathlib import Path

day, output = map(Path, sys.argv[1:])

with open(day / "shops.csv", newline="") as file:
    regions = {row["shop"]: row["region"] for row in csv.DictReader(file)}

totals = {}
with open(day / "orders.csv", newline="") as file:
    for order in csv.DictReader(file):
        region = regions.get(order["shop"], "unknown")
        count, revenue = totals.get(region, (0, 0.0))
        totals[region] = count + 1, revenue + float(order["amount"])

with open(output / "revenue.csv", "w", newline="") as file:
    table = csv.writer(file)
    table.writerow(["region", "orders", "revenue"])
    table.writerows([region, *total] for region, total in totals.items())
print(f"wrote {len(totals)} regions")
