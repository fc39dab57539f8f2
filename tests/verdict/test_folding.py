"""Causes come in the order of their harm, and one change reads as one cause."""

import json
import tracemalloc

import pytest
from msgspec.structs import replace

from harness import compare
from harness.model import CaseResult, Cause, Difference, Kind, Verdict
from harness.report.causes import what_changed
from harness.verdict import Harm, Summary, harm_of
from harness.verdict.wildcards import path_steps

SENTENCE = "The first engine reads best on clean pages, and the second on faded ones."


def failed(number, differences):
    return CaseResult(
        suite="s",
        case=str(number),
        position=number,
        verdict=Verdict.CANONICAL_DIVERGENCE,
        cause=Cause.LOGIC_FIDELITY_GAP,
        differences=tuple(differences),
    )


def difference(path, kind=Kind.CHANGED, legacy=1, rewrite=2, **more):
    values = {"legacy_json": json.dumps(legacy), "rewrite_json": json.dumps(rewrite)}
    return Difference(output="a.json", path=path, pattern=path, kind=kind, **values, **more)


@pytest.fixture
def summary_of(tmp_path):
    """Each argument is one case: the legacy side's content, and the rewrite's."""

    def summarise(*pairs, name="a.json"):
        results = []
        for number, pair in enumerate(pairs):
            paths = [tmp_path / f"{side}-{name}" for side in ("legacy", "rewrite")]
            for path, content in zip(paths, pair, strict=True):
                path.write_text(content if isinstance(content, str) else json.dumps(content))
            results.append(failed(number, compare(*paths).differences))
        summary = Summary(results)
        total = sum(len(result.differences) for result in results)
        assert sum(group.differences for group in summary.folded) == total
        assert sum(group.differences for group in summary.groups) == total
        return summary

    return summarise


def listed(summary):
    return [(group.pattern, what_changed(group), group.cases) for group in summary.folded]


def keys(names, value=1):
    return dict.fromkeys(names, value)


def test_harm_comes_before_the_number_of_cases():
    worst_first = [
        difference("$.hard", hard=True),
        difference("$.gone", Kind.REMOVED),
        difference("$.value"),
        difference("$.list", Kind.ORDER),
        difference("$.new", Kind.ADDED),
    ]
    accepted = difference("$.accepted", Kind.REMOVED, issue=7)
    summary = Summary(failed(n, [accepted, *worst_first[n:][::-1]]) for n in range(5))
    assert [group.example for group in summary.folded] == [*worst_first, accepted]
    assert [group.example for group in summary.groups] == [*worst_first[::-1], accepted]


def test_a_changed_http_status_is_a_changed_outcome():
    text = difference("$.text", legacy=SENTENCE, rewrite=SENTENCE[:40])
    in_body = replace(difference("$.status"), output="1.body.json")
    in_head = replace(in_body, output="1.head.json")
    causes = Summary([failed(1, [in_body, text, in_head])]).folded
    assert [cause.example for cause in causes] == [in_head, text, in_body]
    assert causes[0].harm is Harm.BROKEN


@pytest.mark.parametrize(
    ("legacy", "rewrite", "harm"),
    [
        (SENTENCE, SENTENCE[:40], Harm.LOST),
        (SENTENCE, SENTENCE[:40] + "…", Harm.LOST),
        (SENTENCE, SENTENCE[22:], Harm.LOST),
        (f"<p>{SENTENCE}</p>", f"<p>{SENTENCE[:30]}</p>", Harm.LOST),
        (SENTENCE * 2, SENTENCE[:40].upper(), Harm.LOST),
        ("a", "", Harm.LOST),
        (5, None, Harm.LOST),
        (SENTENCE, SENTENCE.replace("best", "ok"), Harm.CHANGED),
        (SENTENCE, SENTENCE[:-1], Harm.CHANGED),
        (SENTENCE[:40], SENTENCE, Harm.CHANGED),
        ("1234567.50", "1234567.5", Harm.CHANGED),
    ],
)
def test_what_counts_as_lost(legacy, rewrite, harm):
    assert harm_of(difference("$", Kind.CHANGED, legacy, rewrite)) is harm


def test_a_text_cut_short_stands_apart_from_the_changed_texts_at_its_place(summary_of):
    reworded = ({"t": SENTENCE}, {"t": SENTENCE.replace("best", "well")})
    summary = summary_of(reworded, reworded, ({"t": SENTENCE}, {"t": SENTENCE[:30]}))
    assert listed(summary) == [("$.t", "text cut short", 1), ("$.t", "text changed", 2)]
    assert [(group.cases, group.example_case) for group in summary.groups] == [(3, "0")]


def test_a_folded_cause_counts_each_case_once(summary_of):
    cases = [({"m": {}}, {"m": keys(names)}) for names in ("ab", "b", "c")]
    summary = summary_of(*cases, ({"n": 1}, {"n": 2}))
    assert listed(summary) == [("$.n", "number changed", 1), ("$.m", "3 keys added", 3)]
    assert [member.pattern for member in summary.folded[1].members] == ["$.m.b", "$.m.a", "$.m.c"]


def test_keys_added_all_over_are_one_cause(summary_of):
    legacy, rewrite = (
        keys(["pages", "words", "lines", "marks"], inside) for inside in ({}, {"unit": "s"})
    )
    assert listed(summary_of((legacy, rewrite))) == [("$", "4 keys added", 1)]


def test_a_replaced_subtree_is_one_cause_and_a_rare_loss_in_it_is_another(summary_of):
    legacy, rewrite = {"m": keys("abcxz")}, {"m": keys("defgz") | {"x": 2}}
    worse = {"m": keys("defg") | {"x": 2}}
    summary = summary_of((legacy, rewrite), (legacy, rewrite), (legacy, worse))
    assert listed(summary) == [
        ("$.m.z", "key removed", 1),
        ("$.m", "replaced: 3 removed, 1 changed, 4 added", 3),
    ]


def test_a_subtree_replaced_at_several_depths_is_one_cause(summary_of):
    legacy, rewrite = ({"m": {part: {key: 1} for part in "abcd"}} for key in ("old", "new"))
    assert listed(summary_of((legacy, rewrite))) == [("$.m", "replaced: 4 removed, 4 added", 1)]


def test_many_values_that_change_together_in_one_object_are_one_cause(summary_of):
    summary = summary_of(({"m": keys("abcde"), "n": 1}, {"m": keys("abcde", 2), "n": 2}))
    assert sorted(listed(summary)) == [
        ("$.m", "changed at 5 places", 1),
        ("$.n", "number changed", 1),
    ]


def test_a_few_removed_keys_do_not_hide_among_many_added_ones(summary_of):
    summary = summary_of(({"m": keys("ab")}, {"m": keys("cdefghijklmn")}))
    assert [what for _, what, _ in listed(summary)] == [*["key removed"] * 2, "12 keys added"]


def test_hard_places_and_the_fields_of_a_record_are_never_folded():
    hard = [difference(f"$.m.{key}", Kind.ADDED, hard=True) for key in "abcdef"]
    fields = [difference(f"$.rows[*].{key}") for key in "abcdef"]
    assert len(Summary([failed(0, hard + fields)]).folded) == 12


BARS = '<g id="bars"><rect height="1"/><rect height="2"/></g><line x1="0"/><text x="1">CER</text>'
CURVE = '<g id="bars"><path d="M0 1"/></g><circle r="1"/><text x="5">cer</text>'


@pytest.mark.parametrize(
    ("name", "page", "place"),
    [
        ("a.svg", '<svg xmlns="http://www.w3.org/2000/svg">{}</svg>', ":root"),
        ("a.html", "<html><body><div><svg>{}</svg></div></body></html>", "html > body > div > svg"),
    ],
)
def test_a_redrawn_chart_is_one_cause(summary_of, name, page, place):
    summary = summary_of((page.format(BARS), page.format(CURVE)), name=name)
    (chart,) = summary.folded
    assert (chart.pattern, chart.harm) == (place, Harm.REPLACED)
    assert chart.what.startswith("redrawn: ")
    assert len(chart.members) == len(summary.groups) > 3


class ManyCases:
    """Each has keys and a text of its own, as data does."""

    def __init__(self, count):
        self.count = count

    def __iter__(self):
        for n in range(self.count):
            added = (difference(f"$.m.{key}", Kind.ADDED) for key in ("a", "b", f"id{n}")[n % 2 :])
            yield failed(n, [*added, difference("$.t", legacy=f"{SENTENCE} {n}", rewrite="")])


def test_memory_does_not_grow_with_the_cases(monkeypatch):
    monkeypatch.setattr("harness.verdict.grouping._REMEMBERED_PLACES", 64)
    monkeypatch.setattr("harness.verdict.wildcards._MOST_KEYS", 40)
    monkeypatch.setattr("harness.verdict.wildcards.path_steps", path_steps.__wrapped__)

    def peak(count):
        tracemalloc.start()
        try:
            assert [group.cases for group in Summary(ManyCases(count)).folded] == [count, count]
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    few = peak(200)
    assert peak(1200) < few + 20_000
