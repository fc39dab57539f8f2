"""How the two values of a difference, a rule's use and a command read in every report."""

import json
import subprocess
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.model import Difference, Kind
from harness.report import phrases, words
from harness.report.drift import share_used
from harness.wording import shell_word, visible

PERSIAN = "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645"
ARABIC = "\u0645\u0631\u062d\u0628\u0627 \u0628\u0627\u0644\u0639\u0627\u0644\u0645"


def between(legacy, rewrite):
    ours, theirs = (json.dumps(side, ensure_ascii=False) for side in (legacy, rewrite))
    place = {"output": "a.json", "path": "$", "pattern": "$"}
    return Difference(**place, kind=Kind.CHANGED, legacy_json=ours, rewrite_json=theirs)


def shown(legacy, rewrite):
    sides = words.marked(between(legacy, rewrite), 1000)
    return ["".join(piece.text for piece in side) for side in sides]


def marks(legacy, rewrite, limit=1000):
    sides = words.marked(between(legacy, rewrite), limit)
    return [[piece.text.strip() for piece in side if piece.kind == "changed"] for side in sides]


@pytest.mark.parametrize("count", [4200, 40_000])
def test_a_word_inserted_in_a_long_line_marks_only_itself_and_hides_no_later_change(count):
    legacy = [f"w{number:05}" for number in Random(1).choices(range(500), k=count)]
    rewrite = [*legacy[:9], "inserted", *legacy[9:-30], "later", *legacy[-29:]]
    assert marks(" ".join(legacy), " ".join(rewrite)) == [[legacy[-30]], ["inserted", "later"]]


def test_a_value_that_is_cut_short_says_that_changes_are_left_out():
    legacy, _ = shown("same and a " * 900, "same and b " * 900)
    assert legacy.endswith("characters, with more changes … ")


@given(st.text("ab .", min_size=1, max_size=50), st.text("ab .", max_size=50))
def test_the_pieces_of_a_short_value_make_it_up(legacy, rewrite):
    legacy, rewrite = f"x{legacy}", f"x{rewrite}"
    assert [side.replace("·", " ") for side in shown(legacy, rewrite)] == [legacy, rewrite]


@pytest.mark.parametrize("width", [20, 40, 60, 76])
def test_a_preview_shows_where_long_values_part(width):
    for shared in range(100):
        found = between(*("x" * shared + letter + "y" * 90 for letter in "AB"))
        legacy, rewrite = phrases.both_values(found, width)
        assert ("A" in legacy, "B" in rewrite, len(legacy)) == (True, True, width)


def test_a_joiner_is_spelt_out_only_where_it_may_be_the_change():
    assert shown(f"{PERSIAN} 1", f"{PERSIAN} 2") == [f"{PERSIAN} 1", f"{PERSIAN} 2"]
    assert PERSIAN in phrases.both_values(between(f"{PERSIAN} 1", f"{PERSIAN} 2"), 40)[0]
    without = PERSIAN.replace("\u200c", "")
    assert "\\u200c" in shown(PERSIAN, without)[0]
    assert "\\u200c" in phrases.both_values(between(PERSIAN, without), 40)[0]
    assert visible("a\u200cb") == "a\\u200cb"


def test_a_character_does_not_look_like_its_escape():
    assert shown("a\tb", "a\\tb") == ["a⇥b", "a\\tb"]
    assert shown("a\x1b b", "a\\x1b b") == ["a\\x1b b", "a\\\\x1b b"]
    assert shown("C:\\a", "D:/a") == ["C:\\a", "D:/a"]


@pytest.mark.parametrize(
    ("value", "direction"),
    [(f"PDF {ARABIC}", "rtl"), (f"{ARABIC} in a longer English line", "ltr"), ([ARABIC], "ltr")],
)
def test_a_value_runs_as_most_of_its_letters_do(value, direction):
    assert words.direction_of(between(value, value * 2)) == direction


def test_only_a_share_at_its_bound_reads_100_percent():
    shares = [0.5, 0.996, 0.999999, 1.0, 1.000001, 1.004]
    assert [*map(share_used, shares)] == ["50%", "99.6%", "99.99%", "100%", "100.01%", "100.4%"]


@pytest.mark.parametrize("name", ["s/9\u202fAM", "s/it's\t\\ é\x1b", "s/##[error]$x", "s/a  b"])
def test_a_printed_argument_gives_the_shell_the_very_name(name):
    command = visible(f"printf %s {shell_word(name)}")
    assert subprocess.check_output(["bash", "-c", command]).decode() == name
