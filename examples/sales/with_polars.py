"""The same job, rewritten in Polars."""

from pathlib import Path

import polars as pl
from matplotlib.figure import Figure
from openpyxl import Workbook


def monthly_sales(orders_csv, folder):
    orders = pl.read_csv(orders_csv).with_columns(
        pl.col("placed_at").str.to_datetime("%Y-%m-%dT%H:%M:%S%:z", time_zone="UTC"),
        revenue=pl.col("units") * pl.col("unit_price"),
    )
    orders.write_parquet(Path(folder, "orders.parquet"))

    regions = orders.group_by("region").agg(
        orders=pl.len(),
        units=pl.col("units").sum(),
        revenue=pl.col("revenue").sum(),
        last_order=pl.col("placed_at").max(),
    )
    shown = regions.sort("region", nulls_last=True).select(
        pl.col("region").fill_null("unknown"), "units", pl.col("revenue").round(2)
    )
    write_workbook(shown, Path(folder, "sales.xlsx"))
    write_plot(shown, Path(folder, "revenue.png"))
    return regions


def write_workbook(shown, path):
    workbook = Workbook()
    sheet = workbook.active
    sheet.title = "Regions"
    for row in (shown.columns, *shown.rows()):
        sheet.append(row)
    sheet.append(["total", *(f"=SUM({letter}2:{letter}{shown.height + 1})" for letter in "BC")])
    workbook.save(path)


def write_plot(shown, path):
    figure = Figure(figsize=(5, 3))
    axes = figure.subplots()
    axes.bar(shown["region"].to_list(), shown["revenue"].to_list())
    axes.set_title("Revenue by region")
    figure.savefig(path)
