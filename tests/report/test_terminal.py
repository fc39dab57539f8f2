"""The terminal report and `harness show`."""

import contextlib
import os
import pty
import subprocess

from tests.support.scratch import HARNESS, clean_environment

HOSTILE = "[bold red]x[/] \x1b[2J \x9b \u202e \0 \n::error::"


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
    assert lines[2].endswith(" 5 differences in 2 cases")
    assert lines[3:6] == ["2 at $.engines[0].cer", "legacy 0.1", "rewrite 0.2"]
    assert lines[6] == (
        "~ result.json $.engines[*].bleu within ε = 0.001, 7 times, "
        "at most 1.0e-05 or 1% of it (tolerances.toml:2)"
    )
    assert lines[-5:-1] == [
        "CANONICAL_DIVERGENCE (logic_fidelity_gap): 1 cause in 2 cases",
        "means: the rewrite differs from the baseline in what it does, or it fails a check",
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
