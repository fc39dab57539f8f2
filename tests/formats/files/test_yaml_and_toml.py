"""YAML and TOML count as data."""

import pytest

from harness.errors import UnreadableError
from harness.formats.files.toml_data import Toml
from harness.formats.files.yaml_data import Yaml
from harness.testing import check_format
from tests.support.comparing import compared

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def test_yaml():
    check_format(
        Yaml,
        equal=[
            ("a: 1\nb: [x, y]  # two\n", "\ufeffb:\r\n  - x\r\n  - 'y'\r\na: 1\r\n"),
            ("a: &x {k: 1}\nb: {<<: *x, j: ~}", "a: {k: 1}\nb: {k: 1, j: null}"),
            ("[0x10, 1.10, .inf, !!str 1]", "[16, 1.1, +.INF, '1']"),
        ],
        different=[
            ("country: no", "country: false"),
            ("a: 1\n---\nb: 1\n", "a: 1\n---\nb: 2\n"),
            ("1\n---\n2\n", "[1, 2]"),
            ("a: !Ref x", "a: !Sub x"),
            ("!Point {x: 1}", "{x: 1}"),
            ("!Pair [1, .nan]", "[1, .nan]"),
            ("{1: a}", "{'1': a}"),
            ("zip: 010", "zip: 10"),
            ("0.1000000000000000000001", "0.1"),
        ],
        malformed=["a: [", "a: 1\na: 2", "a: *x", "&x [*x]", "{<<: 1}", "a: \0"],
    )


def test_toml():
    check_format(
        Toml,
        equal=[
            ("[a]\nb = 1_000\n", "\ufeffa = { b = 1000 }\r\n"),
            ("t = [07:32:00.50, nan]", "t = [07:32:00.5, +nan]"),
        ],
        different=[
            ("d = 2024-03-01", 'd = "2024-03-01"'),
            ("d = 2024-03-01", 'd = { "!date" = "2024-03-01" }'),
            ("t = 2024-03-01T07:32:00.000000001Z", "t = 2024-03-01T07:32:00.000000002Z"),
            ("x = [1, true]", "x = [1.0, true]"),
        ],
        malformed=["a = ", "a = 1\na = 2"],
    )


def test_path_rules_hold():
    assert compared("c.yaml", "lr: 0.10", "lr: 0.11", {"path": "lr", "epsilon": 0.01}).equal


def test_aliases_have_a_limit():
    with pytest.raises(UnreadableError, match="aliases expand past the limit"):
        compared("c.yaml", "a: 1", BOMB)
