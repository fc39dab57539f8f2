"""HTML, SVG and XML outputs."""

import pytest

from tests.support.comparing import compared, found


@pytest.mark.parametrize(
    ("row", "equal"),
    [
        ("<tr class=a>\n <td>1<td>23</tr>", True),
        ("<tr class=a><td>12<td>3</tr>", False),
        ("<tr class=b><td>1<td>23</tr>", False),
    ],
)
def test_a_row_after_another_element_of_a_fragment(row, equal):
    legacy = "<h2>T</h2><tr class=a><td>1<td>23</tr><p>end"
    assert compared("r.html", legacy, f"<h2>T</h2>{row}<p>end").equal == equal
    assert not compared("r.html", legacy, f"<h2>U</h2>{row}<p>end").equal
    assert not compared("r.html", legacy, f"<h2>T</h2>{row}<p>END").equal


@pytest.mark.parametrize("edit", [("id=a", "id=b"), ("class=x", "class=y")])
def test_a_fragment_with_a_table_and_a_bare_row(edit):
    legacy = "<table id=a><tr><td>1</table><tr class=x><td>2</tr>"
    assert compared("r.html", legacy, legacy + "\n").equal
    assert not compared("r.html", legacy, legacy.replace(*edit)).equal


@pytest.mark.parametrize(
    ("legacy", "rewrite", "rules", "equal"),
    [
        ("<col><p>a</p>", "<col><p>b</p>", [], False),
        ("<!DOCTYPE html><p>a", '<!DOCTYPE html PUBLIC "x"><p>a', [], False),
        ("<div>a <p>b</p></div>", "<div>a<p>b</p></div>", [], True),
        (
            "<p>a <time>1</time> b</p>",
            "<p>a b</p>",
            [{"select": "time", "compare": "ignore"}],
            True,
        ),
        ('<p @x="1">a</p>', '<p @x="1">b</p>', [{"select": r"[\@x]", "compare": "ignore"}], True),
        ('<p width="1">a</p>', '<p width="1.0">a</p>', [{"epsilon": 1}], False),
        ('<svg width="1px"/>', '<svg width="1em"/>', [{"epsilon": 1}], False),
        ('<svg x="1"/>', '<svg x="3"/>', [{"epsilon": 1, "attributes": "id"}], False),
        ('<svg d="A1 1 0 011 1"/>', '<svg d="A 1,1 0 0,1 1,1"/>', [], True),
        ('<svg d="A1 1 0 011 1"/>', '<svg d="A1 1 0 111 1"/>', [{"epsilon": 2}], False),
        ("<p>a</p>", '<p lang="fr">a</p>', [{"allow": "added"}], True),
        ("<p>a</p>", "<p>a<br></p>", [{"allow": "added"}], False),
    ],
)
def test_html(legacy, rewrite, rules, equal):
    assert (not found("a.html", legacy, rewrite, *rules)) == equal


def test_a_declared_encoding_is_used():
    xml = '<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>'
    assert compared("a.xml", xml.encode("latin-1"), "<a>é</a>".encode("utf-16")).equal
    html = '<meta charset="cp1252"><p>é</p>'
    assert compared("a.html", html.encode("cp1252"), html.encode("utf-8-sig")).equal


def test_a_charset_label_means_what_it_does_to_a_browser():
    page = '<meta http-equiv="Content-Type" content="text/html; charset={}"><p>{}</p>'
    latin, windows = (page.format("iso-8859-1", "{}").format(t) for t in ("&euro;", "€"))
    assert found("a.html", latin.encode(), windows.encode("cp1252")) == []
    plain, encoded = (page.format("utf-7", text) for text in ("a", "+AGE-"))
    assert found("a.html", plain, encoded) == [("p", "changed")]


def test_declared_attributes_count_in_utf16():
    xml = '<!DOCTYPE a [<!ATTLIST a b CDATA "{}">]><a/>'
    pair = (xml.format(value).encode("utf-16") for value in "12")
    assert found("a.xml", *pair) == [("(doctype)", "changed")]
