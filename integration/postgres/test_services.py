"""Two servers, each with a PostgreSQL database for each conversation."""

import pytest

from tests.support.database_jobs import SCHEMA, all_stored, differences
from tests.support.shop import shops

ROUTE = """
    def at_pay(self, total):
        import psycopg

        self.server.db = db = psycopg.connect(os.environ["DATABASE"], autocommit=True)
        db.execute("insert into orders values (2, %s)", [None if self.fault else int(total)])
        print(os.environ["DATABASE"], db.info.password)
        self.send(200, {"store": os.environ["DATABASE"]})

    def at_price"""
CASES = {"sound": "POST /pay/5", "zero": "POST /pay/0?fault=null", "dies": "GET /trouble?fault=die"}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_row_that_a_service_writes_wrongly_is_red_against_a_snapshot(project, postgres, jobs):
    suite = 'baseline = "snapshot"\ndatabase = { url = "$SHOP", seed = "schema.sql" }\n'
    suite += 'legacy.env.DATABASE = "{database}"\nrewrite.env.DATABASE = "{database}"'
    shops(project, CASES, suite, fault="null die")
    project.write("schema.sql", SCHEMA)
    project.write("harness.toml", project.read("harness.toml").replace('"-S", ', ""))
    for folder in ("old", "new"):
        project.edit(f"{folder}/app.py", "\n    def at_price", ROUTE)
    assert project.harness("freeze", env=postgres.env).code == 0
    assert project.read("frozen/snapshots/s/sound/1.body.json") == '{"store": "@harness-database@"}'
    done = project.run("--jobs", jobs, "--html", "reports/a.html", env=postgres.env)
    assert done.causes == {"sound": None, "zero": "logic_fidelity_gap", "dies": "replay_error"}
    assert differences(done)["zero"] == [("$.orders[id=2].total", "number became null")]
    assert postgres.password not in done.text + all_stored(project)
