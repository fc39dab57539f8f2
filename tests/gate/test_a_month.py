"""A month of pull requests on a made-up invoicing job, each through the gate and into `main`.

Only the harness and git write to `frozen/`, and each change has one issue for the whole month.
"""

from tests.support.pull_request import (
    INTENTIONAL,
    MAINTENANCE,
    failure,
    gate,
    issue,
    merge,
    notices,
)

FREE_ITEMS, CURRENCY, RETIREMENT, UPGRADE = INTENTIONAL, 130, MAINTENANCE, 131
SETTINGS = """
version = 1

[suite.orders]  # what the nightly job bills
corpus = "cases"
args = ["{json}"]
legacy.function = "old:f"
legacy.pythonpath = [".", "../site-packages"]
rewrite.function = "new:f"
rewrite.pythonpath = [".", "../site-packages"]
"""
RULES = """
version = 1

[[rule]]
suite = "orders"
path = "total"
epsilon = 1e-9
why = "the rewrite adds in another order"

[[check]]
suite = "orders"
path = "total"
min = 0
hard = true
"""
LEGACY = 'return {"total": sum(x), "items": len(x), "label": labels.of(x)}'
REWRITE = LEGACY.replace("sum(x)", "sum(reversed(x))")


class Team:
    """What people do to the repository."""

    def __init__(self, project, github):
        self.project, self.github = project, github

    def run(self, command, code=0):
        done = self.project.harness(*command.split())
        assert done.code == code, done.text
        return done

    def branch(self, name):
        self.project.git("switch", "--create", name, "main")

    def add_case(self, name, prices):
        self.project.write(f"cases/{name}.json", prices)
        self.run("lock")

    def install(self, version, label):
        self.project.write("../site-packages/labels.py", f"of = lambda x: {label}")
        self.project.write("requirements.txt", f"labels=={version}\n")

    def gate(self, message):
        self.project.commit(message)
        return gate(self.project, self.github)

    def land(self, message):
        """Commits, passes the gate, and merges the branch. Gives the gate's run."""
        gated = self.gate(message)
        assert gated.code == 0, gated.text
        branch = self.project.git("branch", "--show-current")
        self.project.git("switch", "main")
        self.project.git("merge", "--no-ff", "--no-edit", branch)
        return gated

    def catch_up(self, branch):
        """Merges `main` into an older branch, and gives the conflicts."""
        self.project.git("switch", branch)
        conflicts = merge(self.project, "main")
        self.run("lock")
        return conflicts


def test_a_month_of_pull_requests(project, github):
    github.answer(CURRENCY, issue("regression-intentional"))
    github.answer(UPGRADE, issue("regression-maintenance"))
    team = Team(project, github)
    adopt_the_harness(team, project)
    waive_two_changes(team, project)
    promote_them(team)
    add_cases_on_two_branches(team, project)
    rename_while_a_branch_is_open(team, project)
    upgrade_a_library(team)
    delete_legacy(team, project)
    go_on_without_legacy(team)
    catch_a_slip(team, project)
    asked = {int(path.rpartition("/")[2]) for path, _ in github.requests}
    assert asked == {FREE_ITEMS, CURRENCY, RETIREMENT, UPGRADE}


def adopt_the_harness(team, project):
    project.write("harness.toml", SETTINGS)
    project.write("tolerances.toml", RULES)
    project.write(".gitignore", "__pycache__/\n")
    project.function("old", LEGACY, before="import labels")
    project.function("new", REWRITE, before="import labels")
    team.install("1.0", '"order"')
    team.add_case("gift", [0.1, 0.2, 0.3, 0])
    project.commit("Adopt the harness")


def waive_two_changes(team, project):
    team.branch("free-items")
    project.edit("new.py", '"items": len(x)', '"items": sum(map(bool, x)), "currency": "EUR"')
    team.run("run", code=1)
    team.run(f"except --issue {FREE_ITEMS} --path items --reason free-items-are-not-counted")
    team.run(f"except --issue {CURRENCY} --path currency --every-case --reason a-new-field")
    gated = team.land(f"Count and label items anew, for #{FREE_ITEMS} and #{CURRENCY}")
    assert gated.cause == "intentional_regression"


def promote_them(team):
    team.branch("promote")
    for number in (FREE_ITEMS, CURRENCY):
        team.run("run")
        team.run(f"except --issue {number} --promote")
    assert team.land(f"Promote #{FREE_ITEMS} and #{CURRENCY}").cause is None


def add_a_case_with_a_free_item(team, name, prices):
    team.branch(name)
    team.add_case(name, prices)
    team.run("run", code=1)
    team.run(f"except --issue {FREE_ITEMS}")
    team.project.commit(f"Add a case, for #{FREE_ITEMS}")


def add_cases_on_two_branches(team, project):
    add_a_case_with_a_free_item(team, "samples", [0, 0, 5])
    add_a_case_with_a_free_item(team, "voucher", [7, 0])
    team.land("Tidy up")
    assert team.catch_up("samples") == ["frozen/lock.json"]
    assert team.land("Merge main").causes == dict.fromkeys(["gift", "samples", "voucher"])


def rename_while_a_branch_is_open(team, project):
    add_a_case_with_a_free_item(team, "trial", [0])
    team.branch("rename")
    team.run("rename orders invoices")
    assert notices(team.land("Rename the suite"), "note") == [
        "the suite orders is now invoices, and is compared with its former self"
    ]
    assert "[suite.invoices]  # what the nightly job bills" in project.read("harness.toml")
    team.catch_up("trial")
    team.run("rename orders invoices")
    assert team.land("Merge main").cause is None


def upgrade_a_library(team):
    team.branch("upgrade")
    team.install("2.0", '"Order no."')
    (note,) = notices(team.land("Upgrade labels"), "note")
    assert "a dependency file was changed (requirements.txt)" in note


def delete_legacy(team, project):
    team.branch("retire")
    project.edit("harness.toml", "corpus =", 'baseline = "snapshot"\ncorpus =')
    team.run("freeze")
    lines = project.read("harness.toml").splitlines(keepends=True)
    project.write("harness.toml", "".join(line for line in lines if not line.startswith("legacy")))
    (project.root / "old.py").unlink()
    assert team.land(f"Delete legacy, for #{RETIREMENT}").cause is None


def go_on_without_legacy(team):
    team.branch("late-case")
    team.add_case("late", [3, 0])
    team.run("freeze --from-rewrite --case late --reason a-new-case")
    assert len(team.land("Add a case").causes) == 5

    team.branch("late-upgrade")
    team.install("3.0", '"Invoice"')
    team.run("run", code=1)
    team.run("freeze --from-rewrite --reason labels-3.0")
    assert team.land(f"Upgrade labels, for #{UPGRADE}").cause is None


def catch_a_slip(team, project):
    team.branch("slip")
    project.edit("new.py", "sum(map(bool, x))", "len(x)")
    slipped = team.gate("Count every item again")
    assert (slipped.code, slipped.cause) == (1, "logic_fidelity_gap")
    team.run("freeze --from-rewrite --reason hide-it")
    assert "a snapshot was changed" in failure(team.gate("Make it green"))
