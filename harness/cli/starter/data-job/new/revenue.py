"""The made-up job as one DuckDB query, into a Parquet file."""

import sys

import duckdb

REVENUE = """
    SELECT coalesce(region, 'unknown') AS region, count(*) AS orders, fsum(amount) AS revenue
    FROM read_csv($orders) LEFT JOIN read_csv($shops) USING (shop)
    GROUP BY ALL
"""

day, output = sys.argv[1:]
files = {"orders": f"{day}/orders.csv", "shops": f"{day}/shops.csv"}
duckdb.sql(REVENUE, params=files).write_parquet(f"{output}/revenue.parquet")
