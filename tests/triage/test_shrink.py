"""`harness shrink`: the least input that still shows the same cause."""

import json
import signal
import subprocess
import time

from tests.support.scratch import HARNESS, clean_environment, hear_ctrl_c

FILES = """
corpus = "cases"
legacy.function = "old:f"
rewrite.function = "new:f"
"""
MARKDOWN = """
corpus = "cases"
legacy.function = "markdown:markdown"
rewrite.function = "markdown_it:MarkdownIt().render"
args = ["{text}"]
result = "page.html"
"""


def on_files(project, legacy, rewrite, cases):
    project.function("old", legacy)
    project.function("new", rewrite)
    project.configure(FILES)
    for name, content in cases.items():
        project.write(f"cases/{name}", content)


def test_two_hundred_lines_of_markdown_come_down_to_the_one_construct(project):
    blocks = [f"## Part {n}\n\nSome *words* on `item {n}`.\n" for n in range(50)]
    blocks[31] = "3. third\n4. fourth\n5. fifth\n"
    source = "\n".join(blocks) + "\n"
    assert source.count("\n") == 200
    project.write("cases/long.md", source)
    project.configure(MARKDOWN)
    done = project.harness("shrink", "s/long", "--to", "small.md")
    assert done.code == 0
    assert project.read("small.md") in ("3. ", "4. ", "5. ")
    assert "ol[start]" in done.stdout
    assert project.read("cases/long.md") == source


def test_json_loses_items_and_keys(project):
    total = "return sum(%s for row in x.get('rows', []) if 'n' in row)"
    rows = [{"n": n, "note": "padding"} for n in (1, 2, -3, 4)]
    project.functions(total % "row['n']", total % "abs(row['n'])", cases=[{"rows": rows, "k": 1}])
    assert project.harness("shrink", "s/1", "--to", "small.json").code == 0
    assert json.loads(project.read("small.json")) == {"rows": [{"n": -3}]}


def test_csv_keeps_its_header_and_whole_rows(project):
    rows = 'name,note\na,x\nb,"two\nlines"\nc,z\n'
    records = "import csv; return len(list(csv.reader(open(x, newline=''))))"
    on_files(project, records, "return len(Path(x).read_text().splitlines())", {"t.csv": rows})
    assert project.harness("shrink", "s/t", "--to", "small.csv").code == 0
    assert project.read("small.csv") == 'name,note\nb,"two\nlines"\n'


def test_a_folder_loses_files(project):
    listed = "return sorted(path.name for path in Path(x).glob('%s'))"
    files = {f"one/{name}": "text\n" for name in ("a.txt", "b.txt", "c.TXT")}
    on_files(project, listed % "*", listed % "*.txt", files)
    assert project.harness("shrink", "s/one", "--to", "small").code == 0
    assert [path.name for path in (project.root / "small").iterdir()] == ["c.TXT"]


def test_it_keeps_to_the_cause_that_was_asked_for(project):
    legacy = "text = Path(x).read_text(); return {'a': 'a' in text, 'b': 'b' in text}"
    on_files(project, legacy, "return {'a': False, 'b': False}", {"t.txt": "x\na\ny\nb\n"})
    for letter in "ab":
        project.harness("shrink", "s/t", "--to", "small", "--path", f"$.{letter}")
        assert project.read("small") == letter


def test_a_passing_case_and_a_place_in_the_corpus_are_refused(project):
    on_files(project, "return 1", "return 0 + 1", {"t.txt": "text\n"})
    assert "passes" in project.harness("shrink", "s/t", "--to", "small").stderr
    done = project.harness("shrink", "s/t", "--to", "cases/t.txt")
    assert (done.code, project.read("cases/t.txt")) == (2, "text\n")
    assert "is in the corpus" in done.stderr


def hanging_below(project, lines):
    rewrite = f"""
        if Path(x).read_text().count("\\n") in range(1, {lines}):
            Path("hung").touch()
            time.sleep(600)
        return Path(x).read_text() and "new"
    """
    on_files(project, "return Path(x).read_text() and 'old'", rewrite, {"t.txt": "line\n" * 64})
    project.configure(FILES + 'rejects = ["timeout"]\ntimeout = 600')


def test_the_budget_ends_the_search_with_the_smallest_so_far(project):
    hanging_below(project, 64)
    done = project.harness("shrink", "s/t", "--to", "small", "--budget", 1)
    assert (done.code, project.read("small")) == (0, "line\n" * 64)
    assert "budget ran out" in done.stdout


def test_ctrl_c_keeps_the_smallest_so_far(project):
    hanging_below(project, 32)
    command = [*HARNESS, "shrink", "s/t", "--to", "small"]
    with subprocess.Popen(
        command, cwd=project.root, env=clean_environment(), preexec_fn=hear_ctrl_c
    ) as shrinking:
        while shrinking.poll() is None and not (project.root / "hung").exists():
            time.sleep(0.02)
        shrinking.send_signal(signal.SIGINT)
    assert (shrinking.returncode, project.read("small")) == (130, "line\n" * 32)
