"""The rules that `calibrate` suggests free what varied, and no more."""

import json
import re
import tomllib

import pytest

from harness.model import Difference, Kind
from harness.pipeline import Variation
from harness.report.calibration import calibration_lines
from harness.report.text import plain

IDS = "0b1f6c1e-7d0a-4c55-9c1e-3f6a5b2d8e47", "1b1f6c1e-7d0a-4c55-9c1e-3f6a5b2d8e48"
TIMES = "2024-03-01T11:00:00.250113+00:00", "2024-03-01T11:00:01.100000+00:00"


def suggested(*varied):
    examples = {
        (output, path): [
            Difference(
                output=output,
                path=path,
                pattern=path,
                kind=Kind.CHANGED,
                legacy_json=json.dumps(first),
                rewrite_json=json.dumps(second),
            )
        ]
        for output, path, (first, second) in varied
    }
    printed = plain(calibration_lines({"s": Variation(examples=examples)}, 2))
    return tomllib.loads(printed[printed.index("# If") :])["rule"]


@pytest.mark.parametrize(
    ("seen", "alike", "unlike"),
    [
        (
            TIMES,
            ["2025-07-01T09:10:11+02:00"],
            ["2025-07-01T09:10", "2025-07-01T09:10:11.5", "2025-07-01 09:10:11.5+00:00"],
        ),
        (("2024-03-01 11:00", "2024-03-01 11:01"), [], ["2024-03-01 11:00:00", "2024-03-01T11:00"]),
        (("2024-03-01T11:00Z", "2024-03-01T11:00:01Z"), [], ["2024-03-01T11:00:01"]),
        (("11:00:00", "11:00:01"), [], ["11:00:00.5"]),
        (("1700000000", "1700000001"), [], ["1700000000000", "1700000000.5"]),
    ],
)
def test_a_mask_has_the_shape_that_was_seen(seen, alike, unlike):
    (rule,) = suggested(("a.json", "$.at", seen))
    (mask,) = rule["mask"]
    assert all(re.fullmatch(mask, text) for text in (*seen, *alike))
    assert not any(re.fullmatch(mask, text) for text in unlike)


def test_responses_share_a_rule_and_files_do_not():
    rules = suggested(
        *((f"{name}.body.json", "$.id", IDS) for name in ("2", "create")),
        ("list.body.json", "$[*].id", IDS),
        ("create.head.json", "$.headers.location", IDS),
        ("2.body.json", "$.it's", TIMES),
        ("2.body.json", "$.created", TIMES),
        *((name, "$.id", IDS) for name in ("a.json", "b.json")),
    )
    assert [(rule["output"], rule["path"]) for rule in rules] == [
        (["*.body.json", "*.head.json"], ["$.id", "$[*].id", "$.headers.location"]),
        ("*.body.json", ["$.it's", "$.created"]),
        ("a.json", "$.id"),
        ("b.json", "$.id"),
    ]


def test_a_unix_time_that_is_a_number_can_be_neither_dropped_nor_rescaled(project):
    project.functions(
        "return {'n': x, 'at': time.time()}",
        "at = [{'at': time.time()}, {}, {'at': time.time() * 1000}][x - 1]\nreturn {'n': x} | at",
    )
    printed = project.harness("calibrate").stdout
    project.write("tolerances.toml", "version = 1\n" + printed[printed.index("# If") :])
    assert list(project.run().causes.values()) == [None, *["logic_fidelity_gap"] * 2]
