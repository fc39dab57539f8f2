"""A service under the commands that build on a run, and with the other settings of a side."""

import json

from tests.support.shop import ORDER, SERVER, by_case, changes, shops

WRONG = ORDER.replace("POST /orders", "POST /orders?fault=status")


def test_a_snapshot_serves_when_legacy_is_gone_and_locks_the_files_that_are_sent(project):
    cases = {"a": WRONG, "b": "POST /orders\n\n< pen.json", "pen.json": '{"item": "pen"}'}
    shops(project, cases, 'baseline = "snapshot"', fault="status")
    assert project.harness("freeze").code == project.harness("lock").code == 0
    (project.root / "old/app.py").unlink()
    done = project.run()
    assert done.causes == {"a": "logic_fidelity_gap", "b": None}
    assert by_case(done)["a"]["exchanges"][0]["responses"]["legacy"].startswith("201\n")
    project.edit("requests/pen.json", "pen", "ink")
    assert project.run("--case", "b").cause == "corpus_changed"


def test_an_exception_accepts_one_status_and_no_tolerance_accepts_any(project):
    rules = '[[rule]]\nrelative = 0.01\nwhy = "rounding"'
    shops(project, {"a": WRONG}, fault="status", rules=rules, top="strict = true")
    done = project.run()
    assert changes(by_case(done)["a"]) == [("create.head.json", "$.status", 201, 200)]
    assert project.harness("except", "--issue", 7, "--reason", "200 is meant").code == 0
    assert project.run().code == 0
    project.edit("new/app.py", "status = 200 if", "status = 202 if")
    assert project.run().cause == "logic_fidelity_gap"


def test_shards_merge_with_their_requests_and_judge_denials_as_a_whole(project):
    shops(project, {"a": WRONG, "b": "GET /nowhere"}, fault="status")
    for shard in (1, 2):
        project.harness("run", "--shard", f"{shard}/2", "--json", f"../{shard}.json")
    done = project.reported("merge", "../1.json", "../2.json")
    assert done.causes == {"a": "logic_fidelity_gap", "b": None}
    assert by_case(done)["a"]["exchanges"][0]["responses"]["rewrite"].startswith("200\n")


def test_the_gate_names_what_loosens_a_service(project):
    shops(project, {"a": ORDER})
    assert project.harness("lock").code == 0
    project.commit("Start")
    project.git("checkout", "-b", "change")
    assert project.harness("gate", "--base", "main").code == 0
    project.edit("harness.toml", "corpus", "ok_codes = [500]\ncorpus")
    project.edit("harness.toml", '"{port}"], reset = "POST /reset" }\nrew', '"{port}"] }\nrew')
    project.write("old/app.py", SERVER.read_bytes() + b"print()\n")
    project.commit("Loosen")
    done = project.harness("gate", "--base", "main")
    assert done.code == 1
    for told in ("`ok_codes`", "`legacy.service`", "the legacy side's code was changed"):
        assert told in done.stdout


def test_calibrate_and_drift_see_the_numbers_of_a_body(project):
    rules = '[[rule]]\npath = "price"\nepsilon = 1e-3\nnoise = "measured"\nwhy = "rounding"'
    shops(project, {"a": "GET /price?fault=rounding"}, fault="rounding", rules=rules)
    assert project.run().cause == "epsilon_prod_unmeasured"
    assert project.harness("calibrate", "--runs", 2).code == 0
    assert project.run().code == 0
    assert "$.price" in project.harness("drift").stdout


def test_shrink_drops_requests_but_not_those_that_the_failing_one_needs(project):
    crashes = ORDER.replace("$.id}}", "$.id}}?fault=crash")
    shops(project, {"a": f"GET /page\n###{crashes}###\nGET /login"}, fault="crash")
    done = project.harness("shrink", "s/a", "--to", "small.http")
    assert done.code == 0, done.text
    lines = project.read("small.http").splitlines()
    assert [line.split("/")[1] for line in lines if line[:3] in ("GET", "POS")] == ["orders"] * 2
    assert "# @name 3" in lines


def test_a_server_takes_its_sides_ref_cwd_env_and_build(project):
    side = 'service.command = "{python} -S built.py {port}"\ncwd = "shop"\n'
    side += 'build = "cp app.py built.py"'
    top = f'[legacy]\n{side}\nref = "v1"\n[rewrite]\n{side}\nenv.FAULT = "header"'
    project.write("shop/app.py", SERVER.read_bytes())
    project.write("requests/a.http", "POST /orders?fault=header\n\n{}")
    project.configure('corpus = "requests"', top=top)
    project.commit("Start")
    project.git("tag", "v1")
    project.edit("shop/app.py", "else 201", "else 202")
    found = {path for _, path, _, _ in changes(by_case(project.run())["a"])}
    assert found == {"$.status", "$.headers.location"}


def test_a_kept_server_gets_each_cases_own_cloud_fixtures(project):
    cases = dict.fromkeys("ab", "GET /rate")
    shops(project, cases, 'fixtures = "rates/{case}.json"\nbaseline = "snapshot"')
    for case in cases:
        request = {"method": "GET", "url": "http://rates.invalid/eur"}
        exchange = {"request": request, "responses": [{"status": 200, "json": {"for": case}}]}
        project.write(f"rates/{case}.json", {"version": 1, "exchanges": [exchange]})
    assert project.harness("freeze").code == 0
    for case in cases:
        assert json.loads(project.read(f"frozen/snapshots/s/{case}/1.body.json")) == {"for": case}
    done = project.run()
    assert (done.code, done.report["provenance"]["suites"]["s"]["network"]) == (0, "proxy")
