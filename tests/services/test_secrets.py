"""Values from the environment reach the server, and no file or terminal."""

import base64

from tests.support.shop import by_case, changes, shops

SECRETS = {"A": 'made/up "one"+é', "B": "made-up-two", "SHOP_PASSWORD": "made-up-inherited"}
CASE = """
POST /echo/{{$processEnv A}}?fault=swap&a={{%$processEnv A}}
X-A: {{$processEnv B}}
X-B: {{$env.SHOP_PASSWORD}}
Authorization: Basic ann:{{$processEnv B}}

{{$processEnv A}}
"""


def test_no_secret_is_stored_or_shown_and_two_that_change_places_still_differ(project):
    shops(project, {"a": CASE}, 'baseline = "snapshot"', fault="swap")
    told = [project.harness("freeze", env=SECRETS)]
    reports = ("--html", "r.html", "--junit", "r.xml", "--markdown", "r.md")
    told += [done := project.run(*reports, env=SECRETS), project.harness("show")]
    assert changes(by_case(done)["a"]) == [
        ("1.body.json", "$.X-A", "@harness-env-B@", "@harness-env-SHOP_PASSWORD@"),
        ("1.body.json", "$.X-B", "@harness-env-SHOP_PASSWORD@", "@harness-env-B@"),
    ]
    assert "inherited @harness-env-SHOP_PASSWORD@" in told[-1].stdout
    stored = [path.read_bytes() for path in project.root.parent.rglob("*") if path.is_file()]
    everything = b"\n".join([*stored, *(each.text.encode() for each in told)])
    for trace in (b"made/up", b"made%2Fup", b"made-up-", base64.b64encode(b"ann:made-up-two")):
        assert trace not in everything


def test_a_snapshot_holds_under_another_token_and_a_missing_one_is_named(project):
    shops(project, {"a": "GET /echo\nX-Token: {{$processEnv A}}"}, 'baseline = "snapshot"')
    assert project.harness("freeze", env={"A": "made-up-one"}).code == 0
    assert project.run(env={"A": "made-up-two"}).code == 0
    done = project.run()
    assert done.cause == "prerequisite_missing"
    assert "the case sends the variable A" in done.stdout


def test_nor_is_one_stored_that_the_server_keeps_in_its_database_or_its_files(project):
    given = 'env = { DATABASE = "{database}", FOLDER = "{output}" }'
    suite = 'baseline = "snapshot"\ndatabase.url = "sqlite"'
    cases = {"a": "POST /keep?n={{$processEnv A}}\n\n{{$processEnv B}}"}
    shops(project, cases, suite, top=f"[legacy]\n{given}\n[rewrite]\n{given}")
    assert project.harness("freeze", env={"A": "1", "B": "made-up-two"}).code == 0
    stored = [path.read_text() for path in (project.root / "frozen/snapshots/s/a").iterdir()]
    assert sum("@harness-env-B@" in text for text in stored) == 2
    assert project.run(env={"A": "1", "B": "made-up-three"}).code == 0
