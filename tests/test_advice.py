"""Advice fits the evidence, or there is none. Where a rule is offered, the test takes it."""

import re
import shlex
import tomllib

import pytest

from harness.errors import likely_meant
from harness.formats import json_markers
from tests.support.comparing import compared
from tests.support.scratch import FUNCTION_SUITE

CENT = {"epsilon": 0.01}


def offered(name, legacy, rewrite, *rules):
    """The options that the note on the one difference names."""
    (difference,) = compared(name, legacy, rewrite, *rules).differences
    return tomllib.loads("\n".join(re.findall(r"`(\w+ = [^`]+)`", difference.detail)))


@pytest.mark.parametrize(
    ("name", "legacy", "rewrite", "rule", "options"),
    [
        ("a.txt", "sum 1.00", "sum 1.01", CENT, {"numbers"}),
        ("a.txt", "sum 1.0", "sum 1", {}, {"numbers", "epsilon"}),
        ("a.xml", "<a>7.25</a>", "<a>7.251</a>", CENT, {"numbers"}),
        ("a.xml", '<a x="7.25"/>', '<a x="7.251"/>', CENT, {"numbers"}),
        ("a.xml", '<a x="7.5"/>', '<a x="7.50"/>', {}, {"numbers", "epsilon"}),
        ("a.xml", "<a>0.3</a>", "<a>0.30000000000000004</a>", {}, {"numbers", "relative"}),
        ("a.tsv", "n\tp\na\t7,25\n", "n\tp\na\t7,26\n", CENT, {"decimal"}),
        ("a.tsv", "n\tp\na\t7,25\n", "n\tp\na\t7,26\n", {"epsilon": 1}, {"decimal"}),
        ("a.csv", 'n,p\na,"7,5"\n', 'n,p\na,"7,50"\n', {}, {"decimal", "epsilon"}),
    ],
)
def test_an_offered_rule_makes_the_values_equal(name, legacy, rewrite, rule, options):
    offer = offered(name, legacy, rewrite, *filter(None, [rule]))
    assert offer.keys() == options
    assert compared(name, legacy, rewrite, rule | offer).equal


@pytest.mark.parametrize(
    ("name", "legacy", "rewrite", "rule"),
    [
        ("a.txt", "due 2024-03-01", "due 2024-03-02", {"epsilon": 1}),
        ("a.txt", "due 1.3.24", "due 2.3.24", {"epsilon": 1}),
        ("a.txt", "day 61 of 2024", "day 62 of 2024", CENT),
        ("a.txt", "sum 1.00", "sum 1.01", {"compare": "exact"}),
        ("a.xml", "<a>7.25</a>", "<a>8.25</a>", CENT),
        ("a.xml", '<a id="7.25"/>', '<a id="7.251"/>', CENT),
        ("a.xml", '<a x="7.25 m"/>', '<a x="7.251 m"/>', CENT),
        ("a.tsv", "n\tp\na\t7,25\n", "n\tp\na\t9,25\n", CENT),
        ("a.tsv", "n\tp\na\t7,25\n", "n\tp\na\t7.25\n", CENT),
        ("a.tsv", "n\tp\na\t1,250\n", "n\tp\na\t1,251\n", CENT),
    ],
)
def test_no_rule_is_offered_that_would_not_help(name, legacy, rewrite, rule):
    assert not offered(name, legacy, rewrite, rule)


@pytest.mark.parametrize(
    ("word", "known", "meant"),
    [
        ("id", ["NOTE", "ID", "ip"], "ID"),
        ("id", ["NOTE", "total"], None),
        ("chi2", ["co2", "p"], None),
        ("nmae", ["name", "mean"], "name"),
        ("march", ["2024/march", "2024/may"], "2024/march"),
        ("", ["a"], None),
    ],
)
def test_a_name_is_suggested_only_if_it_is_near(word, known, meant):
    assert likely_meant(word, known) == meant


def test_a_missing_key_column_is_found_in_another_case(project):
    files = [project.write(f"{n}.csv", f"ID,NOTE\n1,{n}\n") for n in "ab"]
    project.write("tolerances.toml", 'version = 1\n[[rule]]\nkey = "id"')
    done = project.harness("compare", *files, "--tolerances", "tolerances.toml")
    assert "no key column `id`; did you mean `ID`?" in done.text


def test_each_kind_of_crash_gets_its_own_advice(project):
    legacy = "if x == 'both': raise KeyError\nif x == 'unloaded': import absent\nreturn x"
    rewrite = """
    if x == 'unstorable': return lambda: 0
    if x == 'unloaded': import absent
    raise KeyError
    """
    cases = ["both", "alone", "unstorable", "unloaded"]
    project.functions(legacy, rewrite, cases=cases)
    both, *others = (case["advice"] for case in project.run().report["cases"])
    assert both.endswith("""add "KeyError" to the suite's `rejects`""")
    assert "timeout" not in both
    alone = "the rewrite crashed where legacy did not; correct it, then run again"
    assert others == [alone, alone, "correct that, then run again"]


def test_only_a_time_out_is_told_to_raise_the_timeout(project):
    project.configure('legacy.command = "sleep 60"\nrewrite.command = "sleep 61"\ntimeout = 0.05')
    (case,) = project.run().report["cases"]
    assert "raise `timeout`" in case["advice"]
    assert "rejects" not in case["advice"]


def test_without_legacy_the_advised_freeze_is_one_that_works(project):
    project.functions("", "return x", cases=[1])
    project.configure(FUNCTION_SUITE.replace('legacy.function = "old:f"', 'baseline = "snapshot"'))
    assert "--from-rewrite" in project.harness("freeze").stderr
    (case,) = project.run().report["cases"]
    assert project.harness(*shlex.split(case["advice"].partition(": harness ")[2])).code == 0
    assert project.run().code == 0


def test_calibrate_opens_the_json_in_a_script_and_then_frees_what_varies(project):
    page = """
    data = {"n": x, "mean": int(os.environ["OMP_NUM_THREADS"]) / 8}
    return f"<p>a</p><script>let all = [f];\\nconst DATA = {json.dumps(data)};</script>"
    """
    project.functions(page, page + "# again", 'result = "page.html"', cases=[1])
    rules = "version = 1\n"
    for expected in ('embedded_json = { "DATA" = "const DATA =" }', 'noise = "measured"'):
        printed = project.harness("calibrate", "--runs", 2).stdout
        assert expected in printed
        rules += printed[printed.index("[[rule]]") :].partition("\n\n")[0] + "\n"
        project.write("tolerances.toml", rules)
    assert "[[rule]]" not in project.harness("calibrate", "--runs", 2).stdout


@pytest.mark.parametrize(
    ("legacy", "rewrite", "markers"),
    [
        ("a.b = [1]; c = [0]", "a.b = [2]; c = [0]", {"b": "a.b ="}),
        ("var a = [1]; f(1)", "var a = [2]; f(2)", {}),
        ("a = {n: 1}", "a = {n: 2}", {}),
        ("a = [1]; a = f()", "a = [2]; a = f()", {}),
    ],
)
def test_a_marker_is_offered_only_where_json_is_all_that_varies(legacy, rewrite, markers):
    assert json_markers(legacy, rewrite) == markers
