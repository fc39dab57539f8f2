"""The legacy job: a month of made-up orders in, and the sales of each region out."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd


def monthly_sales(orders_csv, folder):
    orders = pd.read_csv(orders_csv)
    orders["placed_at"] = pd.to_datetime(orders["placed_at"], utc=True)
    orders["revenue"] = orders["units"] * orders["unit_price"]
    orders.to_parquet(Path(folder, "orders.parquet"))

    regions = orders.groupby("region", dropna=False).agg(
        orders=("order_id", "count"),
        units=("units", "sum"),
        revenue=("revenue", "sum"),
        last_order=("placed_at", "max"),
    )
    shown = regions[["units", "revenue"]].round(2).set_axis(regions.index.fillna("unknown"))
    with pd.ExcelWriter(Path(folder, "sales.xlsx"), engine="openpyxl") as workbook:
        shown.to_excel(workbook, sheet_name="Regions")
        last = len(shown) + 1
        workbook.sheets["Regions"].append(["total", f"=SUM(B2:B{last})", f"=SUM(C2:C{last})"])

    plt.figure(figsize=(5, 3))
    plt.bar(shown.index, shown["revenue"])
    plt.title("Revenue by region")
    plt.savefig(Path(folder, "revenue.png"))
    plt.close()
    return regions
