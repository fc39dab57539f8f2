"""The pictures on the HTML report."""

import base64
import io
from random import Random

from lxml import etree, html
from PIL import Image

from harness.formats import draw
from harness.formats.files.image import Image as ImageFormat
from harness.model import Difference, Kind, Output
from harness.pipeline import last_run

PLOTS = 'corpus = "cases.jsonl"\nlegacy.function = "old:f"\nrewrite.function = "new:f"\n'
PLOTS += 'args = ["{json}", "{output}"]\nisolation = "worker"'
SIDE = """
from pathlib import Path

def f(x, out):
    if x["plots"]:
        Path(out, "plot.svg").write_text('<svg><circle r="%d"/></svg>')
    return %d
"""


def page_of(project, *arguments):
    assert project.harness(*arguments, "--html", "report.html").code == 1
    return html.fromstring(project.read("report.html"))


def pictures(part):
    return [base64.b64decode(src.partition(",")[2]) for src in part.xpath(".//img/@src")]


def noise(seed, side):
    pixels = Random(seed).randbytes(3 * side * side)
    Image.frombytes("RGB", (side, side), pixels).save(written := io.BytesIO(), "PNG")
    return written.getvalue()


def plotting(project, cases):
    for name, figure in (("old", 1), ("new", 2)):
        project.write(f"{name}.py", SIDE % (figure, figure))
    project.lines(*cases)
    project.configure(PLOTS)


def test_large_pictures_are_scaled_down(project):
    sides = [project.write(f"{seed}.png", noise(seed, 620)) for seed in (1, 2)]
    assert sides[0].stat().st_size > 1_000_000
    found = pictures(page_of(project, "compare", *sides))
    assert [len(picture) <= 100_000 for picture in found] == [True] * 3
    assert min(Image.open(io.BytesIO(picture)).width for picture in found) > 200


def test_each_of_many_images_is_shown_and_one_that_is_broken_is_not(project):
    for number in range(9):
        for seed, side in enumerate(("old", "new")):
            project.write(f"{side}/{number}.png", noise(seed, 4))
    project.write("new/added.png", noise(1, 4))
    project.write("new/broken.png", b"not a picture")
    page = page_of(project, "compare", "old", "new")
    assert [len(pictures(scene)) for scene in page.cssselect(".scene")] == [3] * 9 + [1]
    assert "The pictures of 1 image are left out" in page.text_content()


def test_an_example_has_its_pictures_after_many_other_failures(project):
    others = [{"plots": False, "n": number} for number in range(300)]
    larger = [{"plots": True, "padding": number} for number in range(30)]
    plotting(project, [*others, *larger, {"plots": True}])
    page = page_of(project, "run")
    (scene,) = page.xpath("//*[@data-scene]/@data-scene")
    assert page.get_element_by_id(scene).xpath("ancestor::details/@id") == ["case-330"]
    roots = map(etree.fromstring, pictures(page.get_element_by_id(scene)))
    circles = [(root[0].tag, root[0].get("r")) for root in roots]
    assert circles == [("{http://www.w3.org/2000/svg}circle", radius) for radius in "12"]


def test_pictures_come_through_a_merge_and_stay_out_of_a_whole_runs_json(project):
    plotting(project, [{"plots": True, "n": number} for number in range(2)])
    for shard in "12":
        project.harness("run", "--shard", f"{shard}/2", "--json", f"{shard}.json")
    assert len(pictures(page_of(project, "merge", "1.json", "2.json"))) == 4
    assert ["scenes" in case for case in project.run().report["cases"]] == [False, False]


def test_a_run_without_a_page_draws_nothing(project):
    plotting(project, [{"plots": True}])
    for arguments, scenes in (([], 0), (["--html=r.html"], 1)):
        assert project.run(*arguments).code == 1
        assert [len(result.scenes) for result in last_run(project.root).cases] == [scenes]


def test_any_error_in_drawing_costs_only_that_picture(monkeypatch):
    monkeypatch.setattr(ImageFormat, "pictures", lambda *arguments: 1 / 0)
    outputs = {"a.png": Output(noise(1, 4)), "b.svg": Output(b"<svg/>")}
    wanted = {
        name: Difference(output=name, path="frame 1", pattern="frame *", kind=Kind.CHANGED)
        for name in outputs
    }
    assert [scene.output for scene in draw(wanted, outputs, outputs)] == ["b.svg"]
