"""A table's figures, which lead its differences in every report."""

import io
import sys

import lxml.html
from markdown_it import MarkdownIt

from harness.report.steps import steps_shown
from harness.system.progress import Step, tell

LEGACY = "id,amount,name\n1,1.5,a\n2,2.5,b\n3,3.5,c\n4,0,d\n"
REWRITE = "id,amount,name\n1,1.75,a\n2,5.5,B\n3,3.5,c\n5,0,e\n6,0,f\n"
KEYED = '[[rule]]\nkey = ["id"]\n[[rule]]\ncolumn = "amount"\nepsilon = 0\nwhy = "numbers"'


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def compare(project, legacy, rewrite, *options):
    project.write("a.csv", legacy)
    project.write("b.csv", rewrite)
    project.write("rules.toml", f"version = 1\n{KEYED}")
    return project.harness("compare", "a.csv", "b.csv", "--tolerances", "rules.toml", *options)


def cells(table):
    return [[" ".join(cell.text_content().split()) for cell in row] for row in table.iter("tr")]


def test_a_comparison_leads_with_the_figures_in_each_report(project):
    finished = compare(project, LEGACY, REWRITE, "--html", "a.html", "--markdown", "a.md")
    rows = "4 rows in legacy, 5 in the rewrite; 1 only in legacy, 2 only in the rewrite"
    assert words(finished.stdout)[:5] == [
        f"a.csv {rows}",
        "column cells differ largest delta examples",
        'amount 2 3 [id="1"] 1.5 → 1.75',
        '[id="2"] 2.5 → 5.5',
        'name 1 [id="2"] "b" → "B"',
    ]
    assert finished.stderr == ""
    section = lxml.html.fromstring(project.read("a.html")).find(".//main")[0]
    assert words(section.find_class("sides")[0].text_content().strip()) == [
        *("legacy", "4 rows, 1 only here", "", ""),
        *("rewrite", "5 rows, 2 only here"),
    ]
    assert [row[:3] for row in cells(section)[1:]] == [["amount", "2", "3"], ["name", "1", ""]]
    markdown = lxml.html.fromstring(MarkdownIt().enable("table").render(project.read("a.md")))
    assert cells(markdown.find("table"))[1][:5] == ["a.csv", rows, "amount", "2", "3"]
    assert compare(project, LEGACY, LEGACY).stdout == "equal\n"


def test_a_run_adds_up_the_cases_that_differ_and_show_gives_one(project):
    body = "return f'id,amount\\n1,{%s}\\n2,0\\n'"
    project.functions(body % "x", body % "x * x", 'result = "t.csv"', rules=KEYED)
    lines = words(project.harness("run").stdout)
    assert "t.csv 4 rows in legacy, 4 in the rewrite; none on one side only (2 cases)" in lines
    assert 'amount 2 6 2 [id="1"] 2 → 4' in lines
    assert 'amount 1 6 [id="1"] 3 → 9' in words(project.harness("show", "s/3").stdout)
    assert project.harness("except", "--issue", "1", "--reason", "squared").code == 0
    assert "rows in legacy" not in project.harness("run").stdout


def test_odd_names_stay_text_and_a_wide_table_is_cut_short(project):
    names = ["<b>|\x1b[31m", *(f"c{n}" for n in range(59))]
    legacy, rewrite = (f"id,{','.join(names)}\n1{f',{cell}' * 60}\n" for cell in ("<i>", "|"))
    finished = compare(project, legacy, rewrite, "--html", "a.html", "--markdown", "a.md")
    assert "… and 48 more columns" in finished.stdout
    assert "10 more columns" in project.read("a.html")
    assert "… and 55 more" in project.read("a.md")
    assert "\x1b" not in finished.stdout + project.read("a.html") + project.read("a.md")
    markdown = MarkdownIt().enable("table").render(project.read("a.md"))
    for page, column in ((project.read("a.html"), 0), (markdown, 2)):
        row = cells(lxml.html.fromstring(page).find(".//table"))[1]
        assert (row[column], '"<i>"' in row[-1]) == ("<b>|\\x1b[31m", True)


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_long_work_has_a_progress_bar_only_on_a_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    for stream in (Terminal(), io.StringIO()):
        monkeypatch.setattr(sys, "stderr", stream)
        with steps_shown():
            assert stream.getvalue() == ""
            for step in (Step("reading [a]"), Step("pairing", 1, 4), Step("pairing", 3, 4), None):
                tell(step)
        shown = stream.getvalue()
        assert (
            all(text in shown for text in ("reading [a]", "75%")) if stream.isatty() else not shown
        )
