"""`harness.compare` and the assertions, on Python values and on paths."""

import pytest

import harness
from harness.formats.disk import compare_paths
from tests.support.comparing import book


def test_folders_are_compared_through_links(project):
    project.write("a/sub/x.json", [1])
    project.write("elsewhere/x.json", [2])
    project.write("b/.extra", "")
    (project.root / "b/sub").symlink_to(project.root / "elsewhere")
    differences = compare_paths(project.root / "a", project.root / "b", book()).differences
    assert [(d.output, d.kind) for d in differences] == [
        (".extra", "added"),
        ("sub/x.json", "changed"),
    ]


def test_the_python_functions():
    rules = [{"path": "bleu", "epsilon": 1e-9, "why": "sums"}]
    harness.assert_equivalent(
        {"bleu": 0.3, "s": {2, 1}}, {"bleu": 0.1 + 0.2, "s": [1, 2]}, tolerances=rules
    )
    with pytest.raises(AssertionError, match=r"\$\.cer"):
        harness.assert_equivalent({"cer": 0.3}, {"cer": 0.1 + 0.2}, tolerances=rules)
    assert not harness.compare("1", 1).equal
    assert not harness.compare({1: "a", "1": "b"}, {"1": "b"}).equal
    assert harness.compare("a,b\n1,2\n3,4\n", "a,b\n3,4\n1,2\n", format="csv").equal

    a, b = '<a href="/a" class="x y">t</a>', '<a class="y x" href="/b">\n t\n</a>'
    harness.assert_html_semantically_equal(a, b)
    with pytest.raises(AssertionError, match="href"):
        harness.assert_html_semantically_equal(a, b, attributes=["href"])


def test_a_series_is_compared_with_its_index():
    import pandas as pd

    ours, theirs = pd.Series({"a": 1}), pd.Series({"b": 1})
    assert not harness.compare(ours, theirs).equal
    assert harness.compare(ours.to_numpy(), theirs.to_numpy()).equal
