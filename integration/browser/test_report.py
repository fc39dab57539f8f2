"""The HTML report in headless Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.scratch import Scratch, require

MARKUP = "</pre></details><img src=//x.invalid/a onerror=window.ran=1><script>window.ran=1</script>"
PICTURE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40" onload="top.ran=1">'
    '<script>top.ran=1</script><image href="http://x.invalid/b"/><circle r="%s"/></svg>'
)
LEGACY = f"""
    (out / "scores.json").write_text(json.dumps({{"cer": 0.1, "title": "plain " + "word " * 90}}))
    (out / "plot.svg").write_text({PICTURE % 9!r})
"""
REWRITE = f"""
    title = ({MARKUP!r} if x["id"].startswith("<") else "plain ") + "word " * 90
    (out / "scores.json").write_text(json.dumps({{"cer": 0.102, "title": title}}))
    (out / "plot.svg").write_text({PICTURE!r} % (12 if x["id"].startswith("round") else 9))
    if x["id"] == "crash":
        sys.exit({MARKUP!r})
"""
IDS = ["<b>bold</b>", "round1", "round2", "crash", *(f"fine{n}" for n in range(10))]
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("project"), forks=False)
    rules = '[[rule]]\npath = "cer"\nepsilon = 0.02\nwhy = "heuristic"'
    project.commands(LEGACY, REWRITE, cases=[{"id": name} for name in IDS], rules=rules)
    assert project.harness("run", "--html", "report.html").code == 1
    return (project.root / "report.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require("chromium"), args=OFFLINE)


@pytest.fixture
def page(browser, report):
    """Whatever a test does with it, nothing may be fetched, fail or run."""
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.goto(report)
    yield page
    assert page.evaluate("window.ran") is None
    assert [url for url in requests if not url.startswith("data:")] == [report]
    assert errors == []
    page.close()


def listed(page):
    return page.locator(".case:visible .name")


def test_the_verdict_and_its_causes_are_on_the_first_screen(page):
    expect(page.locator("h1")).to_have_text("4 of 14 cases do not pass, from 3 causes")
    expect(page.locator(".cause").first).to_contain_text("circle[r]")
    for cause in page.locator(".cause > summary").all():
        expect(cause).to_be_in_viewport()


def test_filtering_by_word_verdict_and_cause(page):
    page.get_by_label("Filter cases").fill("ROUND2")
    expect(listed(page)).to_have_text(["s/round2"])
    page.get_by_label("Filter cases").fill("")
    page.get_by_label("Verdict").select_option("INCONCLUSIVE_TOOLING")
    expect(listed(page)).to_have_text(["s/crash"])
    page.get_by_role("button", name="List its cases").first.click()
    expect(listed(page)).to_have_text(["s/round1", "s/round2"])


def test_a_case_opens_by_keyboard_and_shows_its_pictures(page):
    page.keyboard.press("/")
    page.keyboard.type("round1")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    pictures = page.locator(".case[open] img")
    expect(pictures).to_have_count(2)
    for picture in pictures.all():
        picture.scroll_into_view_if_needed()
        expect(picture).to_have_js_property("naturalWidth", 40)


def test_markup_in_an_output_an_id_or_stderr_is_shown_as_text(page):
    for summary in page.locator(".case > summary").all():
        summary.click()
    hostile = page.locator(".case", has_text="s/<b>bold</b>")
    expect(hostile.locator(".after pre")).to_contain_text(MARKUP)
    expect(page.locator(".case", has_text="s/crash")).to_contain_text(MARKUP)
    expect(page.locator("script")).to_have_count(1)


def test_a_long_value_is_folded_until_it_is_asked_for(page):
    page.locator(".case > summary").first.click()
    value = page.locator(".case[open] .before pre")
    assert value.inner_text().count("word") < 90
    value.get_by_role("button").click()
    assert value.inner_text().count("word") == 90


def test_a_lean_inside_the_tolerance_has_a_plot(page):
    expect(page.locator("#drift figure")).to_contain_text("$.cer leans up")


def test_it_follows_the_colour_scheme_and_fits_a_phone(page):
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("for (const part of document.querySelectorAll('details')) part.open = true")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
