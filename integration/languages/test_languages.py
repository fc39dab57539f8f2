"""Sides that are not the harness's own Python."""

import pytest

from tests.support.scratch import require


def test_perl_against_node(project):
    project.write("old.pl", r"""my $n = () = <STDIN> =~ /\S+/g; print qq({"words": $n})""")
    project.write(
        "new.js",
        """
        const text = require("fs").readFileSync(process.argv[2], "utf8");
        console.log(JSON.stringify({ words: text.split(" ").length }, null, 2));
        """,
    )
    project.write("in/plain.txt", "one two")
    project.write("in/spaced.txt", "one  two")
    project.configure(f"""
        corpus = "in"
        result = "count.json"
        legacy = {{ command = "{require("perl")} old.pl", stdin = "{{text}}" }}
        rewrite.command = "{require("node")} new.js {{input}}"
    """)
    done = project.run()
    assert done.causes == {"plain": None, "spaced": "logic_fidelity_gap"}
    assert done.report["groups"][0]["pattern"] == "$.words"


@pytest.mark.parametrize("isolation", ["case", "worker"])
def test_a_function_at_a_revision_under_python_3_8(project, isolation):
    body = "if x == 2: raise ValueError\nreturn {'set': {x}, 'removeprefix': %s}"
    settings = f"""
        legacy.interpreter = "{require("python3.8")}"
        legacy.ref = "HEAD"
        isolation = "{isolation}"
        rejects = ["ValueError"]
    """
    project.functions(body % "hasattr(str, 'removeprefix')", body % "x == 3", settings)
    project.commit("Start")
    done = project.run()
    assert done.causes == {"1": None, "2": None, "3": "logic_fidelity_gap"}
    assert "python 3.8." in done.stdout


def test_python_3_8_stores_and_observes_as_this_python_does(project):
    before = """
        import collections, datetime, decimal, warnings
        Pair = collections.namedtuple("Pair", "a b")
        class Box:
            def __init__(self): self._day = datetime.date(2020, 1, 2)
    """
    body = "warnings.warn('old'); x.add(%s); return Pair(Box(), iter([decimal.Decimal('1.50')]))"
    settings = f'legacy.interpreter = "{require("python3.8")}"\nobserve = "all"'
    project.functions("", "", settings, cases=[[1], [2]])
    project.edit("harness.toml", '"{json}"', '{ "$call" = "builtins:set", args = ["{json}"] }')
    project.function("old", body % "0", before)
    project.function("new", body % "min(x) - 1", before)
    assert project.run().causes == {"1": None, "2": "logic_fidelity_gap"}


def test_a_revision_under_node_runs_its_own_workspace_packages(project):
    project.write("cli.js", 'console.log(require("@made-up/calc").v + require("other").v);')
    project.write("packages/calc/index.js", "exports.v = 1;")
    project.write("node_modules/other/index.js", "exports.v = 10;")
    project.write(".gitignore", "node_modules")
    (project.root / "node_modules/@made-up").mkdir()
    (project.root / "node_modules/@made-up/calc").symlink_to("../../packages/calc")
    command = f'"{require("node")} cli.js"'
    project.configure(
        f'legacy.ref = "HEAD"\nlegacy.command = {command}\nrewrite.command = {command}'
    )
    project.commit("Start")
    project.write("packages/calc/index.js", "exports.v = 2;")
    (found,) = project.run().report["cases"][0]["differences"]
    assert (found["legacy"], found["rewrite"]) == ("11", "12")
