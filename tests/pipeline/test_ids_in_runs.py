"""Fresh ids through the commands: two runs, snapshots, exceptions, `calibrate` and `audit`."""

import io
import zipfile

import pytest

from tests.support.cloud import exchange, fixture
from tests.support.database_jobs import job
from tests.support.shop import shops

RULES = """
    [[rule]]
    ids = ['[0-9a-f]{8}-[0-9a-f-]{27}']
    why = "fresh in each run"
"""
GIVEN = "0b1f6c1e-7d0a-4c55-9c1e-3f6a5b2d8e47"
SHOP = """
    import uuid
    ada, bo = str(uuid.uuid4()), str(uuid.uuid4())
    rows = sorted([f"{ada},Ada,%s", f"{bo},Bo,5"])
    (out / "users.csv").write_text("\\n".join(["id,name,n", *rows]))
    (out / "order.json").write_text(json.dumps({"owner": "/users/" + %s}))
"""
SAME = SHOP % (4, "ada")
FRESH = "import uuid; return [str(uuid.uuid4())]"


def shop(project, rewrite=SAME, suite="", rules=RULES):
    project.commands(SAME, rewrite + "    # rewritten", suite, cases=(1,), rules=rules)


@pytest.mark.parametrize("suite", ["", 'baseline = "snapshot"'])
def test_fresh_ids_pass_and_a_wrong_reference_does_not(project, suite):
    shop(project, suite=suite)
    assert not suite or project.harness("freeze").code == 0

    assert project.run().code == 0

    project.script("new", SHOP % (4, "bo"))
    assert project.run().cause == "logic_fidelity_gap"


def test_a_reference_that_varies_between_runs_is_instability(project):
    flag = str(project.root.parent / "ran")
    flip = f"    flag = Path({flag!r}); again = flag.exists(); flag.touch()"
    shop(project, flip + SHOP % (4, "(bo if again else ada)"))

    assert project.run().cause == "real_instability"


def test_an_exception_holds_from_run_to_run_and_covers_nothing_else(project):
    added = '    (out / "best.json").write_text(json.dumps([%s]))\n'
    rules = RULES + '[[rule]]\noutput = "*.csv"\nkey = "id"'
    shop(project, SHOP % (9, "bo") + added % "ada", rules=rules)
    assert project.run().report["cases"][0]["difference_count"] == 3
    assert project.harness("except", "--issue", "1", "--reason", "on purpose", "--all").code == 0

    assert [project.run().code for _ in range(2)] == [0, 0]

    project.script("new", SHOP % (9, "bo") + added % "bo")
    assert project.run().code == 1
    project.script("new", SHOP % (9, "str(uuid.uuid4())") + added % "ada")
    assert project.run().code == 1


def test_a_promoted_value_is_found_by_its_label(project):
    shop(project, SHOP % (9, "ada"), rules=RULES + '[[rule]]\noutput = "*.csv"\nkey = "id"')
    project.run()
    assert project.harness("except", "--issue", "1", "--reason", "on purpose").code == 0
    assert project.harness("except", "--issue", "1", "--promote").code == 0
    assert project.run().code == 0

    project.script("new", SAME + "    # rewritten")
    assert "back to the value before #1" in project.run().text
    project.script("old", SHOP % (9, "ada"))
    project.script("new", SHOP % (9, "ada") + "    # rewritten")
    assert project.run().code == 0


def test_an_id_in_the_case_must_stay_itself(project):
    project.functions(f"return [{GIVEN!r}]", FRESH, cases=(GIVEN, "other"), rules=RULES)

    finished = project.run()

    assert list(finished.causes.values()).count("logic_fidelity_gap") == 1
    assert "must stay itself" in finished.text


def test_so_must_one_in_a_fixture(project):
    project.write("fx/a.json", fixture(exchange({"status": 200, "text": GIVEN})))
    suite = 'fixtures = "fx"\nnetwork = "proxy"'
    project.functions(f"return [{GIVEN!r}]", FRESH, suite, cases=(1,), rules=RULES)

    assert "must stay itself" in project.run().text


@pytest.mark.parametrize(
    ("given", "read"),
    [
        (f'args = ["{GIVEN}"]', "x"),
        (f'args = ["{{json}}"]\nlegacy.env.TENANT = "{GIVEN}"', "os.environ['TENANT']"),
    ],
)
def test_so_must_one_in_the_settings(project, given, read):
    project.functions(f"import os; return [{read}]", FRESH, cases=(1,), rules=RULES)
    project.edit("harness.toml", 'args = ["{json}"]', given)

    assert "must stay itself" in project.run().text


def test_so_must_one_in_a_seed(project):
    fresh = "import uuid; run('update users set id = ?', [str(uuid.uuid4())])"
    job(project, "run('update users set id = id')", fresh, cases=(1,))
    project.write("schema.sql", f"create table users(id); insert into users values ('{GIVEN}');")
    project.write("tolerances.toml", "version = 1\n" + RULES)

    assert "must stay itself" in project.run().text


def test_so_must_one_in_a_compressed_input(project):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", GIVEN * 3)
    project.write("cases/a.zip", packed.getvalue())
    project.function("old", f"return [{GIVEN!r}]")
    project.function("new", FRESH)
    sides = 'legacy.function = "old:f"\nrewrite.function = "new:f"\nargs = ["{input}"]'
    project.configure(f'corpus = "cases"\n{sides}', rules=RULES)

    assert "must stay itself" in project.run().text


def test_so_must_one_in_a_file_that_a_request_sends(project):
    cases = {"a": "POST /orders\n\n< pen.json", "pen.json": f'{{"customer": "{GIVEN}"}}'}
    shops(project, cases, rules=RULES)
    project.edit("new/app.py", "loads(self.body)", 'loads(self.body.replace(b"0b1f", b"ffff"))')

    finished = project.run()

    assert finished.cause == "logic_fidelity_gap"
    assert "must stay itself" in finished.text


def test_the_ids_that_a_contract_expects_are_only_examples(project):
    contract = {"owner": "o", "sourceClass": "DERIVED", "input": 1, "expected": [GIVEN]}
    project.lines(contract | {"id": "fresh"}, contract | {"id": "given", "input": GIVEN})
    project.function("new", FRESH)
    suite = 'baseline = "expected"\ncorpus = "cases.jsonl"\nrewrite.function = "new:f"'
    project.configure(suite, rules=RULES)

    assert project.run().causes == {"fresh": None, "given": "logic_fidelity_gap"}


def test_calibrate_suggests_ids_that_work(project):
    names = '    (out / "a.svg").write_text(f\'<g id="p{ada[-10:]}" k="ord_A{bo[-12:]}"/>\')\n'
    project.commands(SAME + names, SAME + names + "    # rewritten", cases=(1,))

    advice = project.harness("calibrate").stdout

    assert "ids = [" in advice
    assert "mask" not in advice
    project.write("tolerances.toml", "version = 1\n" + advice[advice.index("[[rule]]") :])
    assert project.run().code == 0
    project.script("new", SHOP % (4, "bo") + names)
    assert project.run().code == 1


def test_audit_names_the_rule_for_a_lone_id_and_catches_one_that_is_referred_to(project):
    body = """
        (out / "a.json").write_text(json.dumps({"lone": "k", "id": "m", "a": 1, "b": 2}))
        (out / "b.json").write_text(json.dumps({"id": "m"}))
    """
    rules = """
        [[rule]]
        path = ["id", "lone"]
        compare = "id"
        why = "generated"
        [[rule]]
        renamed = { a = "b", b = "a" }
        why = "they were mislabelled"
    """
    project.commands(body, body + "# rewritten", cases=(1,), rules=rules)

    audit = project.harness("audit")

    assert "$.lone" in audit.stdout
    assert "tolerances.toml:" in audit.stdout
    assert "$.id" not in audit.stdout
