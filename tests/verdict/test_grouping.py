"""Many differences read as a few causes, in every report."""

from lxml import html

WORKER = 'isolation = "worker"'


def patterns(done):
    return [(group["pattern"], group["cases"]) for group in done.report["groups"]]


def test_keys_that_are_data_make_one_cause_and_names_make_several(project):
    result = """
        names = ["".join(random.Random(x * 9 + n).choices("abcdefgh", k=7)) for n in range(4)]
        return {
            "confusion": {a: {b: %(n)s for b in "eéſf"} for a in "eéſf"},
            "documents": {f"doc{x:03}": %(n)s},
            "authors": dict.fromkeys(names, %(n)s),
            "scores": {"cer": %(n)s, "wer": %(n)s},
        }
    """
    project.functions(result % {"n": 1}, result % {"n": 2}, WORKER, cases=range(30))
    places = ["$.authors.*", "$.confusion.*.*", "$.documents.*", "$.scores.cer", "$.scores.wer"]
    assert sorted(patterns(project.run())) == [(place, 30) for place in places]


def test_the_largest_cause_leads_with_the_smallest_input_as_its_example(project):
    rewrite = 'return {"rare": len(x) == 3, "common": len(x) > 1}'
    cases = ["aaaa", "aaa", "aa", "a"]
    project.functions('return {"rare": False, "common": False}', rewrite, cases=cases)
    done = project.run()
    assert patterns(done) == [("$.common", 3), ("$.rare", 1)]
    assert done.report["groups"][0]["example"] == "3"


def test_the_page_lists_a_bounded_share_of_many_cases_and_counts_them_all(project):
    project.functions("return [x]", "return [-x]", WORKER, cases=range(1, 1201))
    project.run("--html", "report.html")
    page = html.fromstring(project.read("report.html"))
    assert page.findtext(".//h1").startswith("1,200 of 1,200 cases do not pass")
    assert len(page.cssselect("details.case")) == 500
    assert "700 more cases" in page.cssselect(".left-out")[0].text


def test_a_comparison_of_two_pictures_shows_both(project):
    for name, radius in (("a.svg", 1), ("b.svg", 2)):
        project.write(name, f'<svg xmlns="http://www.w3.org/2000/svg"><circle r="{radius}"/></svg>')
    assert project.harness("compare", "a.svg", "b.svg", "--html", "report.html").code == 1
    sources = html.fromstring(project.read("report.html")).xpath("//img/@src")
    assert len(set(sources)) == 2
    assert all(source.startswith("data:image/svg+xml;base64,") for source in sources)


def test_the_page_leads_with_the_rule_nearest_its_bound_whatever_its_suite(project):
    rule = '[[rule]]\nepsilon = 1\nwhy = "noise"'
    project.functions("return 0.0", "return x", cases=[0.1], rules=rule)
    project.lines(0.9, name="near.jsonl")
    _, first = project.read("harness.toml").split("[suite.s]")
    project.configure(first + "[suite.t]" + first.replace("cases.jsonl", "near.jsonl"))
    assert project.run("--html", "report.html").code == 0
    page = html.fromstring(project.read("report.html"))
    near, far = (row.text_content() for row in page.cssselect("#rules tbody tr"))
    assert "90%" in near
    assert "10%" in far
