"""Suites whose baseline is `expected`."""

import pytest

SUITE = """
corpus = "cases.jsonl"
baseline = "expected"
rewrite.function = "new:f"
args = ["{json}"]
rejects = ["ValueError"]
"""
GAP = "logic_fidelity_gap"


def contract(source_class, given, **more):
    return {"owner": "core", "sourceClass": source_class, "input": given, **more}


def causes(project, *contracts, body="if x == 'bad': raise ValueError\nreturn x"):
    project.function("new", body)
    project.lines(*contracts)
    project.configure(SUITE)
    done = project.run()
    assert done.report, done.text
    return list(done.causes.values())


@pytest.mark.parametrize(
    ("source_class", "within", "beyond"),
    [
        ("DERIVED", 1.000001, 1.000002),
        ("HEURISTIC", 1.02, 1.021),
        ("REGRESSION", 0.95, 0.949),
        ("CONSTRAINT", 1.0, 1.0000000001),
        ("RELATIONAL", 1.0, 1.0000000001),
        ("DETERMINISM", 1.0, 1.0000000001),
    ],
)
def test_each_class_has_its_tolerance(project, source_class, within, beyond):
    lines = [
        contract(source_class, {"v": value, "more": 1}, expected={"v": 1.0}, tolerance=None)
        for value in (within, beyond)
    ]
    assert causes(project, *lines) == [None, GAP]


def test_a_contracts_own_tolerance(project):
    given, expected = {"a": 1.4, "b": 1.4}, {"a": 1, "b": 1}
    tolerances = [0.5, 0.3, {"a": 0.5, "b": 0.5}, {"a": 0.5}]
    lines = [contract("DERIVED", given, expected=expected, tolerance=each) for each in tolerances]
    assert causes(project, *lines) == [None, GAP, None, GAP]


def test_an_expected_field_must_be_there(project):
    lines = [contract("DERIVED", given, expected={"v": [1]}) for given in ({"w": 1}, {"v": [1, 2]})]
    assert causes(project, *lines, contract("DERIVED", "bad", expected={"v": [1]})) == [GAP] * 3


def test_assertions_and_refusals(project):
    in_range, refused = [{"path": "v", "min": 0, "max": 1}], [{"rejected": True}]
    assert causes(
        project,
        contract("HEURISTIC", {"v": 0.5}, assertions=in_range),
        contract("HEURISTIC", {"v": 2}, assertions=in_range),
        contract("HEURISTIC", {"w": 0.5}, assertions=in_range),
        contract("HEURISTIC", "bad", assertions=in_range),
        contract("CONSTRAINT", "bad", assertions=refused),
        contract("CONSTRAINT", {"v": 1}, assertions=refused),
    ) == [None, GAP, GAP, GAP, None, GAP]


def test_a_constraint_is_hard(project):
    causes(project, contract("CONSTRAINT", {"v": 2}, expected={"v": 1}))
    assert project.run().report["cases"][0]["differences"][0]["hard"]


def test_a_contracts_seed(project):
    expected = {"drawn": 0.32383276483316237, "seed": "7"}
    body = "return {'drawn': random.random(), 'seed': os.environ['HARNESS_SEED']}"
    lines = [contract("DETERMINISM", 0, expected=expected, **seed) for seed in ({"seed": 7}, {})]
    assert causes(project, *lines, body=body) == [None, GAP]


def test_a_bare_determinism_contract_needs_two_runs(project):
    assert causes(project, contract("DETERMINISM", 1)) == [None]
    assert project.run("--repeats", "1").cause == "nothing_compared"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"owner": "other"}, "`$.v` is expected by other here and by core at cases.jsonl:1"),
        ({"sourceClass": "GUESS"}, "'GUESS' is not known"),
        ({"expect": 1}, "unknown key `expect`; did you mean `expected`?"),
        ({"expected": {}}, "demands nothing"),
        ({"sourceClass": "CONSTRAINT", "tolerance": 0.1}, "is exact"),
        ({"assertions": [{"path": "v", "mni": 0}]}, "did you mean `min`?"),
        ({"tolerance": -1}, "epsilon"),
    ],
)
def test_a_bad_contract_is_named(project, change, words):
    good = contract("DERIVED", {"v": 1}, expected={"v": 1})
    project.lines(good, good | change)
    project.configure(SUITE)
    done = project.harness("run")
    assert done.code == 2
    assert "cases.jsonl:2" in done.stderr
    assert words in done.stderr


@pytest.mark.parametrize(
    ("source_class", "tolerance", "rule", "given", "code"),
    [
        ("CONSTRAINT", None, "epsilon = 50", 140, 1),
        ("CONSTRAINT", None, 'compare = "ignore"', 140, 1),
        ("RELATIONAL", None, "relative = 0.5", 140, 1),
        ("DERIVED", 0.001, "epsilon = 5", 104, 1),
        ("DERIVED", 0.001, "epsilon = 5", 100.0005, 0),
        ("HEURISTIC", None, "epsilon = 0.001", 100.01, 1),
    ],
)
def test_a_rule_cannot_widen_a_contract(project, source_class, tolerance, rule, given, code):
    project.function("new", "return {'total': x, 'n': 1}")
    expected = {"total": 100, "n": 1}
    project.lines(contract(source_class, given, expected=expected, tolerance=tolerance))
    project.configure(SUITE, rules=f'[[rule]]\npath = "total"\n{rule}\nwhy = "for another suite"')
    assert project.run().code == code


@pytest.mark.parametrize(
    "demand", [{"expected": {"n": 1}}, {"assertions": [{"path": "n", "min": 1}]}]
)
def test_the_refusal_of_a_constraint_cannot_be_excepted(project, demand):
    lines = contract("CONSTRAINT", "bad", **demand), contract("CONSTRAINT", {"n": 1}, **demand)
    assert causes(project, *lines) == [GAP, None]
    refused = project.harness("except", "--issue", 7, "--reason", "r", "--all")
    assert (refused.code, "hard" in refused.stderr) == (2, True)


def test_an_expected_empty_object_gains_no_field(project):
    expected = {"pages": [{"errors": {}}]}
    results = {"pages": [{"errors": {}, "n": 1}]}, {"pages": [{"errors": {"overlap": 3}}]}
    lines = (contract("DERIVED", result, expected=expected) for result in results)
    assert causes(project, *lines) == [None, GAP]


def test_a_contract_whose_every_field_is_ignored(project):
    project.write(
        "tolerances.toml", 'version = 1\n[[rule]]\npath = "i"\ncompare = "ignore"\nwhy = "x"'
    )
    lines = (
        contract("DERIVED", {"i": 5, "n": 1}, expected=e) for e in ({"i": 4}, {"i": 4, "n": 1})
    )
    assert causes(project, *lines) == ["nothing_compared", None]


@pytest.mark.parametrize(
    ("rule", "result", "cause"),
    [
        ('path = "score"\nepsilon = 1e-9', {"score": 0.54, "errors": {}}, GAP),
        ('path = "errors"\ncompare = "ignore"', {"score": 0.54, "errors": {"a": 1}}, None),
    ],
)
def test_an_expected_empty_object_leaves_the_rules_in_force(project, rule, result, cause):
    project.write("tolerances.toml", f'version = 1\n[[rule]]\n{rule}\nwhy = "x"')
    line = contract("REGRESSION", result, expected={"score": 0.5, "errors": {}})
    assert causes(project, line) == [cause]


def test_other_files_do_not_stand_in_for_a_contracts_ignored_fields(project):
    project.function("new", "Path(x, 'log.txt').write_text('done'); return {'i': 5, 'n': 1}")
    project.lines(*(contract("DERIVED", 0, expected=e) for e in ({"i": 4}, {"i": 4, "n": 1})))
    rules = '[[rule]]\npath = "i"\ncompare = "ignore"\nwhy = "x"'
    project.configure(SUITE.replace("{json}", "{output}"), rules=rules)
    assert list(project.run().causes.values()) == ["nothing_compared", None]
