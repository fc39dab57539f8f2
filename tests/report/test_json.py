"""The JSON report and its schema."""

import json

import jsonschema
import pytest

from tests.support.scratch import REPO

SCHEMA = json.loads((REPO / "docs/report.schema.json").read_text("utf-8"))
for definition in SCHEMA["$defs"].values():
    definition["additionalProperties"] = False  # So that a field the schema lacks is noticed.


def test_json_on_stdout_is_all_that_is_there(red):
    done = red.harness("run", "--json", "-")
    report = json.loads(done.stdout)
    assert (report["version"], report["exit_code"], done.code) == (1, 1, 1)
    assert report["cases"][1]["differences"][0].items() >= {
        ("output", "result.json"),
        ("path", "$.engines[0].cer"),
        ("kind", "changed"),
        ("legacy", 0.1),
        ("rewrite", 0.2),
        ("epsilon", 0),
        ("issue", None),
    }
    assert "1 of 3 cases match" in done.stderr


def test_reports_are_strict_json_and_fit_the_schema(red):
    def checked(*arguments):
        printed = red.harness(*arguments, "--json", "-").stdout
        report = json.loads(printed, parse_constant=pytest.fail)
        jsonschema.validate(report, SCHEMA)
        return report

    red.commit("Start")
    red.harness("calibrate")
    provenance = checked("run")["provenance"]
    assert (
        provenance["commit"]
        == provenance["suites"]["s"]["legacy"]["commit"]
        == red.git("rev-parse", "HEAD")
    )
    assert provenance["suites"]["s"]["rewrite"]["seconds"] > 0
    red.function("new", "return [float('nan'), '\\ud800', 1 / len(x[1:])]")
    checked("run", "--shard", "1/1")
    for other in ("[NaN]", "["):
        checked("compare", red.write("a.json", "[1]"), red.write("b.json", other))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(checked("run") | {"cases": [{"suite": "s"}]}, SCHEMA)
