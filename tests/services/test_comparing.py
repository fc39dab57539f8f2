"""Two servers that differ in one way each, and two that do not."""

import json

import pytest

from tests.support.shop import ORDER, by_case, changes, shops

FAULTS = ("status", "header", "crash", "renamed")


def planted(project):
    cases = {name: ORDER.replace("POST /orders", f"POST /orders?fault={name}") for name in FAULTS}
    shops(project, {**cases, "sound": ORDER, "page": "GET /page"}, fault=" ".join(FAULTS))


def test_each_planted_fault_is_red_with_its_cause(project):
    planted(project)
    done = project.run()
    cases = by_case(done)
    assert done.code == 1
    assert done.causes == dict.fromkeys(FAULTS, "logic_fidelity_gap") | {
        "sound": None,
        "page": None,
    }
    assert changes(cases["status"]) == [("create.head.json", "$.status", 201, 200)]
    assert changes(cases["header"]) == [
        ("create.head.json", "$.headers.location", "@harness-service@/orders/1", None)
    ]
    assert ("create.head.json", "$.status", 201, 500) in changes(cases["crash"])
    assert {"2.head.json", "2.body.json"} < {d["output"] for d in cases["renamed"]["differences"]}
    assert "{{create.response.body.$.id}} has no value" in cases["renamed"]["hints"][0]


def test_a_failing_case_shows_its_request_both_responses_and_the_logs(project):
    hostile = ORDER.replace("POST /orders", "POST /orders?fault=status").replace("pen", "<b>\x1b")
    shops(project, {"a": hostile.replace("\x1b", "\\u001b")}, fault="status")
    done = project.run("--html", "page.html")
    create, fetch = done.report["cases"][0]["exchanges"]
    assert create["responses"]["legacy"].startswith("201\ncontent-type: application/json\n")
    assert create["responses"]["rewrite"].startswith("200\n")
    assert fetch.keys() == {"name", "route", "seconds"}
    shown, page = project.harness("show", env={"COLUMNS": "200"}).stdout, project.read("page.html")
    for text in (shown, page):
        assert "request create" in text
        assert "location: @harness-service@/orders/1" in text
        assert "rewrite printed" in text
        assert "POST /orders?fault=status HTTP/1.1" in text
    assert "&lt;b&gt;" in page
    rows = [line.split() for line in project.harness("drift").stdout.splitlines()]
    timed = {(row[1], row[2], row[3]) for row in rows if row.count("ms") == 2}
    assert timed == {
        ("POST", "/orders", "1"),
        ("GET", "/orders/{{create.response.body.$.id}}", "1"),
    }


def test_without_a_reset_each_execution_gets_a_new_server(project):
    shops(project, {"a": ORDER, "b": ORDER}, 'baseline = "snapshot"', more=', ready = "/page"')
    assert project.harness("freeze").code == 0
    for case in "ab":
        assert json.loads(project.read(f"frozen/snapshots/s/{case}/2.body.json"))["id"] == "1"


def test_state_that_a_kept_server_carries_over_is_named(project):
    shops(project, {"a": ORDER, "b": ORDER}, 'isolation = "worker"', more="")
    done = project.run()
    assert done.cause == "real_instability"
    assert "may keep state" in done.stdout


@pytest.mark.parametrize("jobs", [1, 2])
def test_state_that_survives_a_reset_is_named_however_the_work_is_split(project, jobs):
    shops(project, {"a": ORDER, "b": ORDER.replace("pen", "ink")}, fault="forgetful")
    done = project.run("--jobs", jobs)
    assert "real_instability" in done.causes.values()
    assert "state that its `reset` does not clear" in done.stdout


def test_what_legacy_cannot_do_is_no_baseline(project):
    unfilled = ORDER.replace("$.id", "$.number")
    cases = {"error": "GET /status/500", "meant": "GET /status/503", "unfilled": unfilled}
    shops(project, cases, "ok_codes = [503]")
    done = project.run()
    assert done.causes == {"error": "replay_error", "meant": None, "unfilled": "replay_error"}
    assert "answered 500 to `GET /status/500`" in done.stdout
    assert "{{create.response.body.$.number}} has no value" in done.stdout


def test_a_suite_of_nothing_but_denials_compares_nothing(project):
    shops(project, {"a": "GET /status/401\n###\nGET /status/403", "b": "GET /nowhere"})
    done = project.run()
    assert (done.code, done.cause) == (3, "nothing_compared")
    assert "nothing but refusals and redirects" in done.stdout
    project.edit("harness.toml", "corpus", 'baseline = "snapshot"\ncorpus')
    assert project.harness("freeze").code == 3


def test_nor_does_one_of_redirects_and_other_refusals_unless_they_are_meant(project):
    shops(project, {"a": "GET /status/302", "b": "GET /status/400\n###\nGET /status/429"})
    done = project.run()
    assert (done.code, done.cause) == (3, "nothing_compared")
    assert "list its status in `ok_codes`" in done.stdout
    project.edit("harness.toml", "corpus", "ok_codes = [302]\ncorpus")
    assert project.run().code == 0


@pytest.mark.parametrize(
    "rule",
    [
        'path = "status"\ncompare = "ignore"',
        'output = "*.head.json"\ncompare = "ignore"',
        'suite = "s"\noutput = "*.json"\npath = "$.status"\ncompare = "ignore"',
    ],
)
def test_no_rule_frees_a_status(project, rule):
    wrong = ORDER.replace("POST /orders", "POST /orders?fault=status")
    shops(project, {"a": wrong, "b": ORDER}, fault="status", rules=f'[[rule]]\n{rule}\nwhy = "x"')
    done = project.run()
    assert done.causes == {"a": "logic_fidelity_gap", "b": None}
    assert changes(by_case(done)["a"]) == [("create.head.json", "$.status", 201, 200)]


def test_rows_that_differ_are_shown_with_the_requests_that_write(project):
    given = 'env = { DATABASE = "{database}", FOLDER = "{tmp}" }'
    cases = {"a": "GET /price\n###\nPOST /keep\n\npen"}
    shops(project, cases, 'database.url = "sqlite"', top=f"[legacy]\n{given}\n[rewrite]\n{given}")
    project.edit("new/app.py", "kept = [self.body.decode(),", "kept = [None,")
    case = by_case(project.run())["a"]
    assert {found["output"] for found in case["differences"]} == {"(database)"}
    read, write = case["exchanges"]
    assert ("requests" in read, write["requests"]["rewrite"]) == (False, "POST /keep\n\npen")


def test_one_server_on_both_sides_is_the_same_code(project):
    shops(project, {"a": ORDER})
    project.edit("harness.toml", "new/app.py", "old/app.py")
    project.edit("harness.toml", 'rewrite.env.FAULT = ""', "")
    assert project.run().cause == "same_code"


def test_a_sound_pair_raises_no_doubt(project):
    cases = {"a": ORDER, "b": "GET /page", "c": "GET /login"}
    shops(project, cases, 'legacy.env.PORT = "{port}"', top="strict = true")
    done = project.run()
    assert (done.code, done.report["notices"]) == (0, [])
