"""What the HTML report says, as far as no browser is needed to tell."""

import subprocess
from io import BytesIO

from lxml import html

from harness.model import Notice
from harness.pipeline import last_run
from harness.report import html_report
from tests.support.pull_request import gate, start

WORKER = 'isolation = "worker"'
TRACE = "\n".join(
    ["\x1b[31mjava.lang.IllegalStateException: no rate\x1b[0m"]
    + [f"\tat Rates.step{number}(Rates.java:{number})" for number in range(40)]
)


def page_of(project, *arguments):
    done = project.harness(*(arguments or ["run"]), "--html", "report.html")
    return done, html.fromstring(project.read("report.html"))


def texts(page, selector):
    return [" ".join(each.text_content().split()) for each in page.cssselect(selector)]


def test_a_long_coloured_trace_keeps_its_error_and_so_does_stdout(project):
    crash = f"print('out of paper'); sys.exit({TRACE!r})"
    project.commands("print(x)", crash, cases=[1])
    _, page = page_of(project)
    places = (*texts(page, ".cause .body, .case .body"), project.harness("show").stdout)
    assert len(places) == 3
    for text in places:
        assert "java.lang.IllegalStateException: no rate" in text
        assert " at Rates.step39(" in text
        assert "out of paper" in text
        assert "new.py" in text
        assert "x1b" not in text


def test_a_relative_bound_is_named_with_its_reason_and_plotted(project):
    rule = '[[rule]]\nrelative = 0.001\nwhy = "sums in another order"'
    moved = "return {'total': x + {1000: 0.996, 100000: 20}[x]}"
    project.functions("return {'total': x}", moved, WORKER, cases=[1000, 100000], rules=rule)
    done, page = page_of(project)
    said = "within relative 0.001, 2 times, at most 2.0e+01; the nearest used 99.6% of its bound"
    assert said in done.stdout
    (use,) = project.run().report["allowances"]
    assert (use["epsilon"], use["absolute"], use["relative"]) == (1, 0, 0.001)
    assert texts(page, "#rules td")[1:] == [
        said,
        "99.6%",
        "tolerances.toml:2 sums in another order",
    ]
    (plot,) = page.cssselect("figure")
    assert "It reaches 99.6% of its own limit" in plot.text_content()
    assert texts(plot, "text") == ["0", "-100%", "+100%", "limit"]
    assert [bar.get("x") for bar in plot.cssselect("rect")] == ["130.5", "210.5"]


def test_the_places_nearest_their_limit_are_plotted_first(project):
    shape = "return {'x': dict(zip('abcd', %s)), 'y': dict(zip('efgh', %s))}"
    legacy = shape % ([0.0] * 4, [0.0] * 4)
    rewrite = shape % ([0.01, 0.2, 0.3, 0.4], [0.5, 0.6, -0.95, 1.5])
    rule = '[[rule]]\nepsilon = 1\nwhy = "noise"'
    project.functions(legacy, rewrite, WORKER, cases=[1], rules=rule)
    _, page = page_of(project)
    assert texts(page, "figure .place") == ["$.y.g", "$.y.h", "$.y.f", "$.y.e", "$.x.d", "$.x.c"]
    within, past, *_ = page.cssselect("figure")
    assert texts(within, "text") == ["0", "-1", "+1", "limit"]
    assert [len(plot.cssselect("rect.differs")) for plot in (within, past)] == [0, 1]
    assert "Rule: ε = 1 (tolerances.toml:2) noise" in texts(page, ".cause .body p")


def test_every_cause_lists_its_cases_and_every_case_is_named(project):
    rewrite = "return {'common': x <= 634, 'rare': x > 634}"
    project.functions(
        "return {'common': False, 'rare': False}", rewrite, WORKER, cases=range(1, 646)
    )
    _, page = page_of(project)
    assert texts(page, ".cause .title .place") == ["$.common", "$.rare"]
    assert len(page.cssselect('.case[data-causes="1"]')) == 11
    assert sorted(texts(page, ".case .name, #names li")) == sorted(f"s/{n}" for n in range(1, 646))


def test_double_colons_stay_as_they_are_and_no_line_is_a_command_to_ci(project):
    side = "print('a\\n::error::b'); return ['%s::vector', '::error::%s ##[error]']"
    project.functions(side % ("std", 1), side % ("pmr", 2), WORKER, cases=[1])
    _, page = page_of(project)
    assert texts(page, ".case .before pre") == ["std::vector", "::error::1 ##[error]"]
    assert texts(page, ".case .printed") == ["a ::error::b"] * 2
    shown = project.harness("show").stdout
    assert "std::vector" in shown
    for text in (project.read("report.html"), shown):
        assert "##[" not in text
        assert not any(line.lstrip().startswith("::") for line in text.splitlines())


def test_a_failed_check_shows_the_rewrite_alone(project):
    check = '[[check]]\npath = "total"\nmin = 0\nwhy = "never owed"'
    project.functions(*["return {'total': -1}"] * 2, WORKER, cases=[1], rules=check)
    _, page = page_of(project)
    assert texts(page, ".case .sides > div") == ["rewrite-1"]
    assert "(nothing)" not in page.text_content() + project.harness("show").stdout


def test_a_flaky_case_is_one_cause_and_hides_no_other_difference(project):
    rewrite = "return {'id': os.urandom(8).hex(), 'total': 2}"
    project.functions("return {'id': 'a', 'total': 1}", rewrite, WORKER, cases=[1])
    _, page = page_of(project)
    assert texts(page, ".cause.unstable .title .place") == ["$.id"]
    assert sorted(texts(page, ".cause .title .place")) == ["$.id", "$.total"]
    assert len(page.cssselect(".cause")) == 2
    assert texts(page, ".case .sides > div")[2:] == ["legacy1", "rewrite2"]
    assert "$.total" in project.harness("show").stdout


def test_causes_come_by_harm_and_a_folded_one_opens(project):
    rewrite = "return {'text': 'word ' * (9 if x == 3 else 90), 'meta': dict.fromkeys('abcdef', 1)}"
    project.functions("return {'text': 'word ' * 90, 'meta': {}}", rewrite, WORKER)
    _, page = page_of(project)
    assert texts(page, ".cause .title") == ["$.text text cut short", "$.meta 6 keys added"]
    assert texts(page, ".cause .count") == ["1 case", "3 cases"]
    assert texts(page, "summary .where")[1] == "s · result.json · 18 differences"
    assert texts(page, ".members:not([open]) .place") == [f"$.meta.{key}" for key in "abcdef"]


def test_a_failed_gate_with_every_case_matching_leads_with_why(project, github):
    start(project)
    project.edit("tolerances.toml", "1e-9", "1e-3")
    project.commit("Loosen a rule")
    assert gate(project, github, "--html=report.html").code == 1
    page = html.fromstring(project.read("report.html"))
    assert texts(page, "h1") == ["The run fails for the reason below, although 2 cases match"]
    (reason,) = texts(page, "h1 + .notice")
    assert reason.startswith("failure bleu: ε 1e-9 -> 1e-3")


def test_an_inconclusive_run_with_every_case_matching_leads_with_why(project):
    project.functions("return x", "return +x", WORKER, cases=range(1, 5))
    project.run()
    run = last_run(project.root)
    run.notices.append(Notice("inconclusive", "GitHub did not answer"))
    html_report.write(run, written := BytesIO())
    page = html.fromstring(written.getvalue())
    assert texts(page, "h1") == [
        "The run is inconclusive for the reason below, although 4 cases match"
    ]
    assert texts(page, "h1 + .notice") == ["inconclusive GitHub did not answer"]


def test_the_command_on_the_page_shows_a_case_with_a_narrow_space_in_its_name(project):
    project.functions("return 1", "return 2", WORKER, cases=[{"id": "9\u202fAM"}])
    _, page = page_of(project)
    command = page.cssselect(".case .command code")[0].text
    printed = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {command}"]).decode()
    assert "number changed" in project.harness(*printed.split("\n")[1:-1]).stdout
