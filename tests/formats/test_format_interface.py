"""A format with an option of its own, added from outside."""

import pytest

from harness.formats.base import Format
from harness.formats.json_data import DataFormat
from harness.testing import check_format
from tests.support.plugins import install_plugin

TOY = """
    from harness.compare import DataFormat, Looser, Option

    class Pairs(DataFormat):
        suffixes = (".pairs",)
        options = (Option("fold_names", bool, Looser.WHEN_SET, places=("whole",)),)

        def load(self, text, context):
            pairs = [line.split("=") for line in text.splitlines()]
            fold = str.lower if context.option("fold_names") else str
            return {fold(name): int(value) for name, value in pairs}

        def dump(self, data):
            return "".join(f"{name}={int(value)}\\n" for name, value in data.items())
"""
AS_PAIRS = '[[rule]]\nformat = "pairs"\n'
FOLDED = AS_PAIRS + 'fold_names = true\nwhy = "names are free"\n'


def install(project, source=TOY):
    return install_plugin(project, "harness.comparators", "pairs", "toy:Pairs", source)


def configure(project, rules):
    project.commands(
        "(out / 'a.pairs').write_text(f'n={x + 100}\\nm=50\\n'); (out / 'b.txt').write_text('b')",
        "(out / 'a.pairs').write_text(f'M=50\\nN={x + 100}\\n'); (out / 'b.txt').write_text('b')",
        "result = false",
        rules=rules,
    )


def test_its_option_decides_the_verdict_in_every_job(project):
    env = install(project)
    configure(project, AS_PAIRS)
    groups = project.run(env=env).report["groups"]
    assert {group["pattern"] for group in groups} == {"$.n", "$.m", "$.N", "$.M"}
    configure(project, FOLDED)
    assert project.run("--jobs", "2", env=env).code == 0


def test_its_option_is_validated_like_any_other(project):
    env = install(project)
    for rule, complaint in {
        "fold_names = true": "`fold_names` needs a reason",
        "fold_names = 3": "`fold_names`: Expected `bool`",
        "fold_name = true": "did you mean `fold_names`?",
        '[[rule]]\nfold_names = true\npath = "n"': "`fold_names` is for a whole output",
    }.items():
        configure(project, AS_PAIRS + rule)
        done = project.run(env=env)
        assert (done.code, complaint in done.stderr) == (2, True), done.stderr


def test_exact_clears_its_option(project):
    configure(project, FOLDED + '[[rule]]\nsuite = "s"\noutput = "a.*"\ncompare = "exact"')
    assert project.run(env=install(project)).code == 1


def test_it_has_checks_and_an_audit(project):
    env = install(project)
    configure(project, FOLDED + '[[check]]\npath = "n"\nmax = 102')
    assert project.run(env=env).causes == {"1": None, "2": None, "3": "logic_fidelity_gap"}
    configure(project, FOLDED + '[[rule]]\npath = "nn"\ncompare = "ignore"\nwhy = "a slip"')
    audited = project.harness("audit", env=env)
    assert "path `nn` matches nothing in any output; did you mean `n`?" in audited.stdout
    assert audited.stdout.splitlines()[1].split() == ["s", "a.pairs", "18", "18", "100%"]


def test_the_gate_knows_which_way_its_option_is_looser(project):
    env = install(project)
    configure(project, AS_PAIRS)
    project.harness("lock", env=env)
    base = project.commit("Start")
    configure(project, FOLDED)
    project.commit("Fold the names")
    done = project.harness("gate", "--base", base, env=env)
    assert done.code == 1
    assert "*.pairs: `fold_names` none -> true" in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("def dump", "def write_out", "abstract method"),
        ('"fold_names", bool', '"epsilon", bool', "its option `epsilon` is taken"),
        ('(".pairs",)', '".pairs"', "`suffixes` must be a tuple"),
        ("(DataFormat)", "", "needs the methods `read` and `compare`"),
    ],
)
def test_an_unsound_plugin_is_refused_as_it_loads(project, old, new, complaint):
    configure(project, AS_PAIRS)
    done = project.run(env=install(project, TOY.replace(old, new)))
    assert done.code == 2
    assert "the format `pairs` cannot be used" in done.stderr
    assert complaint in done.stderr


class Words(DataFormat):
    def load(self, text, context):
        if "?" in text:
            raise ValueError("it asks a question")
        return text.split()

    def dump(self, data):
        return " ".join(data)


class CallsAllEqual(Format):
    def read(self, output, context):
        return output.read()

    def compare(self, legacy, rewrite, context):
        pass


class SeesOneWord(Words):
    def compare(self, legacy, rewrite, context):
        context.compare_data(legacy.raw[:1], rewrite.raw[:1])


def test_the_kit_passes_a_sound_format():
    check_format(Words, different=[("a b", "c b")], equal=[("a b", "a  b")], malformed=["a?"])


@pytest.mark.parametrize(
    ("format", "samples", "complaint"),
    [
        (CallsAllEqual, {}, "'c b' passes for 'a b'"),
        (SeesOneWord, {}, "'a b' passes for 'a"),
        (Words, {"equal": [("a", "b")]}, "'a' does not pass for 'b'"),
        (Words, {"malformed": ["a"]}, "read without complaint"),
    ],
)
def test_the_kit_catches_an_unsound_one(format, samples, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_format(format, different=[("a b", "c b")], **samples)
