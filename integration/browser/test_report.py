"""The HTML report in each browser."""

import subprocess
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.support.scratch import Scratch, require

MARKUP = "</pre></details><img src=//x.invalid/a onerror=window.ran=1><script>window.ran=1</script>"
PICTURE = (
    '<svg width="40" height="40" onload="top.ran=1">'
    '<script>top.ran=1</script><image href="http://x.invalid/b"/><circle r="%s"/></svg>'
)
ARABIC = "PDF \u0645\u0631\u062d\u0628\u0627 \u0628\u0627\u0644\u0639\u0627\u0644\u0645 "
SIDE = f"""
    title = "plain " + "word " * 90
    scores = {{"cer": 0.1, "title": title, "names": [{ARABIC!r} + "1"]}}
    radius = 9
    %s
    (out / "scores.json").write_text(json.dumps(scores))
    (out / "plot.svg").write_text({PICTURE.replace("%", "%%")!r} %% radius)
"""
CHANGES = f"""
    scores["cer"] = 0.102
    if x["id"].startswith("<"):
        scores["title"] = title.replace("plain ", {MARKUP!r})
    if x["id"].startswith("round"):
        radius = 12
    if x["id"] == "round1":
        scores["names"] = [{ARABIC!r} + "2"]
    if x["id"] == "crash":
        sys.exit({MARKUP!r})
    if x["id"] == "java":
        os.execvp("java", ["java", "-cp", ".", "Rates"])
"""
IDS = ["<b>bold</b>", "round1", "round10", "crash", "java", *(f"fine{n}" for n in range(9))]
# Runs before the page's own script. The page's policy refuses every fetch, and tells of each.
WATCH = """() => {
  window.troubles = [];
  addEventListener("error", (event) => troubles.push(event.message ?? "a load failed"), true);
  addEventListener("securitypolicyviolation", (event) => troubles.push(event.blockedURI));
}"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("project"), forks=False)
    source = Path(__file__).with_name("Rates.java")
    subprocess.run([require("javac"), "-d", project.root, source], check=True)
    rules = '[[rule]]\npath = "cer"\nepsilon = 0.02\nwhy = "heuristic"'
    cases = [{"id": name} for name in IDS]
    project.commands(SIDE % "", SIDE % CHANGES, cases=cases, rules=rules)
    assert project.harness("run", "--repeats", "1", "--html", "report.html").code == 1
    return (project.root / "report.html").as_uri()


@pytest.fixture
def page(browser, report):
    """Whatever a test does with it, nothing may be fetched, fail or run."""
    watch = browser.script.add_preload_script(WATCH)["script"]
    resize(browser, 1280, 1000)
    browser.get("about:blank")
    browser.get(report)
    yield browser
    assert browser.execute_script("return [window.ran, troubles]") == [None, []]
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    browser.script.remove_preload_script(watch)


def resize(browser, width, height):
    size = {"width": width, "height": height}
    browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=size)


def one(within, selector):
    return within.find_element(By.CSS_SELECTOR, selector)


def every(within, selector):
    return within.find_elements(By.CSS_SELECTOR, selector)


def holding(page, selector, text):
    (found,) = (each for each in every(page, selector) if text in one(each, "summary").text)
    return found


def opened(page, selector, text):
    found = holding(page, selector, text)
    if not found.get_property("open"):
        one(found, "summary").click()
    return found


def listed(page):
    return [name.text for name in every(page, ".case:not([hidden]) .name")]


def filtered(page, text):
    field = one(page, "#filter")
    field.clear()
    field.send_keys(text)
    return listed(page)


def eventually(page, holds):
    WebDriverWait(page, 20, poll_frequency=0.05).until(lambda _: holds())


def test_the_verdict_and_its_causes_are_on_the_first_screen(page):
    assert one(page, "h1").text == "5 of 14 cases do not pass, from 5 causes"
    assert one(page, ".cause > summary").rect["y"] < 400
    assert max(each.rect["y"] for each in every(page, ".cause > summary")) < 1000


def test_a_real_jvms_crash_shows_its_error_its_last_frame_and_its_stdout(page):
    cause = opened(page, ".cause", "java.lang.IllegalStateException: no rate for <EUR>")
    stdout, trace = (each.text.splitlines() for each in every(cause, ".printed")[-2:])
    assert stdout == ["reading the rates"]
    assert trace[0].startswith('Exception in thread "main" java.lang.IllegalStateException')
    assert trace[-1].strip() == "at Rates.main(Rates.java:12)"


def test_filtering_by_word_whole_name_place_verdict_and_cause(page):
    assert filtered(page, "ROUND1") == ["s/round1", "s/round10"]
    assert filtered(page, '"round1"') == filtered(page, '"s/round1"') == ["s/round1"]
    place = one(holding(page, ".cause", "$.names[*]"), ".title").text
    assert filtered(page, f"scores.json {place}") == filtered(page, '"$.names[0]"') == ["s/round1"]
    filtered(page, "")
    Select(one(page, "#verdict")).select_by_value("inconclusive")
    assert listed(page) == ["s/crash", "s/java"]
    one(opened(page, ".cause", "circle"), "[data-cause]").click()
    assert listed(page) == ["s/round1", "s/round10"]


def test_back_restores_the_filter(page, report):
    filtered(page, "crash")
    one(opened(page, ".cause", "circle"), "a").click()
    assert len(listed(page)) == 5
    page.back()
    eventually(page, lambda: listed(page) == ["s/crash"])
    one(opened(page, ".cause", "circle"), "[data-cause]").click()
    page.get("about:blank")
    page.back()
    eventually(page, lambda: listed(page) == ["s/round1", "s/round10"])
    page.refresh()
    assert listed(page) == ["s/round1", "s/round10"]


def test_a_case_opens_by_keyboard_and_it_and_its_cause_show_its_pictures(page):
    ActionChains(page).send_keys("/", "round10", Keys.TAB, Keys.TAB, Keys.ENTER).perform()
    pictures = [*every(page, ".case[open] img"), *every(opened(page, ".cause", "circle"), "img")]
    assert len(pictures) == 4
    for picture in pictures:
        page.execute_script("arguments[0].scrollIntoView()", picture)
        eventually(page, lambda picture=picture: picture.get_property("naturalWidth") == 40)


def test_markup_in_an_output_an_id_or_stderr_is_shown_as_text(page):
    assert MARKUP in one(opened(page, ".case", "s/<b>bold</b>"), ".after pre").text
    assert MARKUP in opened(page, ".case", "s/crash").text
    assert len(every(page, "script")) == 1


def test_a_long_value_is_folded_until_it_is_asked_for(page):
    value = one(opened(page, ".case", "bold"), ".before pre")
    assert value.text.count("word") < 90
    one(value, "button").click()
    assert value.text.count("word") == 90


def test_arabic_that_starts_with_a_latin_word_ends_on_the_left(page):
    value = one(opened(page, ".cause", "$.names[*]"), ".before pre")
    start = "const r = new Range(); r.setStart(arguments[0].firstChild, 0);"
    start += "r.setEnd(arguments[0].firstChild, 3); return r.getBoundingClientRect().x"
    assert one(value, "mark").rect["x"] < page.execute_script(start, value)


def test_a_lean_inside_the_tolerance_has_a_plot_with_its_limit(page):
    plot = one(page, "#drift figure")
    assert "$.cer leans up" in plot.text
    assert one(plot, "rect").rect["x"] < every(plot, "path.limit")[1].rect["x"]


def test_it_has_dark_colours(page):
    ground = "return getComputedStyle(document.body).backgroundColor"
    light = page.execute_script(ground)
    page.execute_script("""
        const rule = [...document.styleSheets[0].cssRules]
            .find((each) => each.conditionText === "(prefers-color-scheme: dark)");
        rule.media.mediaText = "all";
    """)
    assert (light, page.execute_script(ground)) == ("rgb(246, 247, 249)", "rgb(15, 18, 23)")


def test_on_a_phone_nothing_is_out_of_sight_to_the_right(page):
    resize(page, 360, 700)
    past_the_edge = page.execute_script("""
        for (const part of document.querySelectorAll("details")) part.open = true;
        return [...document.querySelectorAll("body *")]
            .filter((each) => each.getBoundingClientRect().right > innerWidth)
            .map((each) => each.outerHTML.slice(0, 80));
    """)
    assert past_the_edge == []
    assert page.execute_script("return innerWidth") == 360
    assert one(page, "#rules td:last-child").text == "tolerances.toml:2\nheuristic"
