"""How files, folders and lines become cases."""

import pytest

from tests.support.scratch import FUNCTION_SUITE

SIDES = 'legacy.command = "echo a"\nrewrite.command = "printf a"\n'


def test_an_empty_corpus(project):
    project.functions("return x", "return x + 0", cases=[])
    done = project.run()
    assert done.code == 2
    assert "suite s has no cases" in done.stderr


def test_one_of_two_corpus_folders_in_which_nothing_matches(project):
    project.write("a/one.json", 1)
    project.write("b/two.JSON", 2)
    project.functions("return x", "return x + 0", 'cases = "*.json"')
    project.edit("harness.toml", '"cases.jsonl"', '["a", "b"]')
    done = project.run()
    assert done.code == 2
    assert "`*.json` matches nothing in the corpus `b`" in done.stderr


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'{"a": 1}\n\n{"a": \n', "cases.jsonl:3: not valid JSON"),
        (b'1\n"caf\xe9"\n', "cases.jsonl:2: not UTF-8"),
        (b'{"id": "a"}\n{"id": "a"}\n', "cases.jsonl:1 and cases.jsonl:2 are both case `a`"),
        (b'{"id": null}\n', "cases.jsonl:1: `id` must be text"),
        (b'{"id": "\\ud800"}\n', "cases.jsonl:1: the id is empty or not Unicode"),
    ],
)
def test_a_bad_corpus_line_is_named(project, content, words):
    project.functions("return x", "return x")
    project.write("cases.jsonl", content)
    done = project.harness("run")
    assert done.code == 2
    assert words in done.stderr


def test_folder_cases_are_named_by_their_paths(project):
    project.functions("return os.path.basename(x)", "return Path(x).name")
    for name in ("a.txt", "b.tar.gz", "v1.2/inner.txt", ".hidden"):
        project.write(f"one/{name}", name)
    project.write("two/c.txt", "c")
    suite = FUNCTION_SUITE.replace("{json}", "{input}")
    project.configure(suite.replace('"cases.jsonl"', '["one", "two"]'))
    assert list(project.run().causes) == ["a", "b.tar", "v1.2", "c"]
    project.configure(suite.replace('"cases.jsonl"', '"one"') + 'cases = "**/*.txt"')
    assert list(project.run().causes) == ["a", "v1.2/inner"]


def test_two_files_with_one_id(project):
    project.write("in/a.txt", "a")
    project.write("in/a.json", "1")
    project.configure(SIDES + 'corpus = "in"')
    assert "in/a.json and in/a.txt are both case `a`" in project.harness("list").stderr


def test_a_suite_without_a_corpus_has_one_case(project):
    project.configure('legacy.command = "echo a"\nrewrite.command = "printf \'a\\\\n\'"')
    assert project.run().causes == {"all": None}


def test_a_glob_for_a_corpus_points_to_cases(project):
    project.functions("return x", "return x")
    project.edit("harness.toml", "cases.jsonl", "data/*.csv")
    assert 'add cases = "*.csv"' in project.run().stderr
