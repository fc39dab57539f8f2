"""The terminal report, `show` and the JSON report."""

import contextlib
import json
import os
import pty
import subprocess
import sys

import jsonschema
import pytest

import harness
from tests.scratch import HARNESS, REPO, clean_environment

SCHEMA = json.loads((REPO / "docs/report.schema.json").read_text("utf-8"))
for definition in SCHEMA["$defs"].values():
    definition["additionalProperties"] = False  # So that a field the schema lacks is noticed.
HOSTILE = "[bold red]x[/] \x1b[2J \x9b \u202e \0 \n::error::"
RULES = '[[rule]]\npath = "bleu"\nepsilon = 1e-3\nwhy = "float order"'


@pytest.fixture
def red(project):
    legacy = "return {'engines': [{'cer': 0.1, 'bleu': 0.5}] * len(x)}"
    rewrite = "return {'engines': [{'cer': 0.1 if x == 'ok' else 0.2, 'bleu': 0.50001}] * len(x)}"
    project.functions(legacy, rewrite, "phase = 5", cases=["long", "s", "ok"], rules=RULES)
    return project


def on_a_terminal(project, *arguments):
    ours, theirs = pty.openpty()
    env = clean_environment() | {"TERM": "xterm-256color", "NO_COLOR": ""}
    with subprocess.Popen(
        [*HARNESS, *arguments], cwd=project.root, env=env, stdout=theirs, stderr=theirs
    ):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):
            while chunk := screen.read(4096):
                shown += chunk
    return shown.decode()


def test_a_red_run_names_its_cause_in_plain_text(red):
    lines = [" ".join(line.split()) for line in red.harness("run").stdout.splitlines()]
    assert lines[0] == "s phase 5 1 of 3 cases match"
    assert lines[2].startswith("✗ result.json $.engines[*].cer ")
    assert lines[2].endswith(" 2 cases")
    assert lines[3:6] == ["2 at $.engines[0].cer", "legacy 0.1", "rewrite 0.2"]
    assert lines[6] == (
        "~ result.json $.engines[*].bleu within ε = 0.001, 7 times, "
        "at most 1.0e-05 or 1% of it (tolerances.toml:2)"
    )
    assert lines[-3:] == [
        "CANONICAL_DIVERGENCE (logic_fidelity_gap): 1 cause in 2 cases",
        "look: harness show s/2",
        'accept: harness except --issue N --reason "…"',
    ]


def test_a_terminal_gets_colour_and_progress(red):
    shown = on_a_terminal(red, "run")
    assert "\x1b[1;31m✗" in shown
    assert "3/3" in shown


def test_outputs_and_ids_cannot_act_on_a_terminal(project):
    rewrite = "if x['n']: raise KeyError(print(x['id']))\nreturn [x['id']]"
    cases = [{"id": HOSTILE, "n": 0}, {"id": HOSTILE + "2", "n": 1}]
    project.functions("return ['']", rewrite, cases=cases)
    for command in ("run", "show"):
        for shown in (project.harness(command).text, on_a_terminal(project, command)):
            assert "[bold red]x[/]" in shown
            assert not {"\x9b", "\u202e", "\0"} & set(shown)
            assert "\x1b[2J" not in shown
            assert not [line for line in shown.splitlines() if line.lstrip().startswith("::")]


def test_show(red):
    assert "no run has finished" in red.harness("show").stderr
    red.harness("run")
    shown = red.harness("show", "s/1", "--limit", "3").stdout
    assert shown.count("0.2") == 3
    assert "1 more" in shown
    assert "s/2" in red.harness("show").stdout
    assert "did you mean `s/1`?" in red.harness("show", "s/11").stderr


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


def test_heavy_libraries_load_only_when_needed(red):
    for arguments in (["--help"], ["run", "--case", "3"]):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", *HARNESS[1:], *arguments],
            cwd=red.root,
            capture_output=True,
            text=True,
            check=True,
        )
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "typer" in loaded
        assert not loaded & {"pandas", "scipy", "deepdiff", "numpy", "harness.cloud", "trustme"}


def test_the_version_is_printed_and_no_command_summary_is_cut(project):
    assert project.harness("--version").stdout == f"harness {harness.__version__}\n"
    assert "...\n" not in project.harness("--help").stdout.partition("Commands:")[2]
