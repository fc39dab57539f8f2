"""The example that moves a job from pandas to Polars, with the faults that such a move has."""

import shutil

import pytest

REWRITE = "with_polars.py"


@pytest.fixture
def sales(project):
    project.copy("examples/sales")
    return project


def causes(finished):
    assert finished.code == 1, finished.text
    found = (each for case in finished.report["cases"] for each in case["differences"])
    return {(each["output"], each["pattern"], each["message"]) for each in found}


def test_it_passes_under_strict_with_no_doubt_and_survives_an_audit(sales):
    finished = sales.run()
    assert (finished.code, len(finished.causes), finished.report["notices"]) == (0, 3, [])
    assert finished.report["provenance"]["strict"]
    audit = sales.harness("audit")
    assert audit.code == 0, audit.text
    assert "Dead rules: 0. Uncompared outputs: 0. Unexplained misses: 0." in audit.stdout


ZONE_LOST = "timestamp with zone column became timestamp"
FAULTS = {
    "null groups dropped": (
        *("orders.group_by(", 'orders.drop_nulls("region").group_by('),
        {("result.frame", "$[*]", "row removed")},
        "$[region=null]",
    ),
    "an integer column turned float": (
        *('pl.col("units").sum()', 'pl.col("units").sum() / 1'),
        {("result.frame", "$[*].units", "integer column became float")},
        "integer column became float",
    ),
    "a lost time zone": (
        *('time_zone="UTC")', 'time_zone="UTC").dt.replace_time_zone(None)'),
        {
            ("orders.parquet", "$[*].placed_at", ZONE_LOST),
            ("result.frame", "$[*].last_order", ZONE_LOST),
        },
        ZONE_LOST,
    ),
    "a changed formula": (
        *("=SUM(", "=AVERAGE("),
        {("sales.xlsx", "$.Regions[*].units.formula", "formula changed")},
        "AVERAGE",
    ),
    "a changed plot": ("Revenue by region", "Revenue by Region", set(), "revenue.png"),
}


@pytest.mark.parametrize(("old", "new", "expected", "printed"), FAULTS.values(), ids=FAULTS)
def test_each_fault_is_red_with_a_cause_that_says_so(sales, old, new, expected, printed):
    sales.edit(REWRITE, old, new)
    finished = sales.run("--case", "2024-01")
    assert expected <= causes(finished)
    assert printed in finished.stdout


def test_snapshots_drift_and_exceptions_work_with_pandas_gone(sales):
    sales.edit("harness.toml", "[suite.sales]", '[suite.sales]\nbaseline = "snapshot"')
    assert sales.harness("freeze").code == 0
    (sales.root / "with_pandas.py").unlink()
    shutil.rmtree(sales.root / "__pycache__", ignore_errors=True)
    sales.edit(REWRITE, 'pl.col("revenue").sum()', 'pl.col("revenue").sum() + 1e-10')
    assert sales.run().code == 0
    assert "$[*].revenue" in sales.harness("drift").stdout

    sales.edit(REWRITE, "pl.len()", "pl.len() + 1")
    assert causes(sales.run()) == {("result.frame", "$[*].orders", "number changed")}
    assert sales.harness("except", "--issue", "7", "--reason", "counts the header").code == 0
    assert sales.run().code == 0
    sales.edit(REWRITE, "pl.len() + 1", "pl.len() + 2")
    assert sales.run().code == 1
