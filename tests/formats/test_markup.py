"""HTML, SVG and XML outputs."""

import json

import pytest

from harness.errors import UnreadableError
from harness.waivers.ledger import Pin
from harness.waivers.pins import claim, pin_of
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


@pytest.mark.parametrize("byte", [0x81, 0x8D, 0x8F, 0x90, 0x9D])
@pytest.mark.parametrize("label", ["iso-8859-1", "windows-1252", "ascii"])
def test_a_gap_in_a_code_page_is_a_control_character(label, byte):
    page = f'<meta charset="{label}"><p>{chr(byte)}é</p>'
    assert found("a.html", page.encode("latin-1"), page.encode("utf-8-sig")) == []
    other = page.replace(chr(byte), "\x81" if byte != 0x81 else "\x9d")
    assert found("a.html", page.encode("latin-1"), other.encode("latin-1")) == [("p", "changed")]


def test_a_control_byte_is_still_not_utf8():
    with pytest.raises(UnreadableError, match="is not utf-8"):
        compared("a.html", b"<p>\x81</p>", b"<p>\x81</p>")


@pytest.mark.parametrize(
    "page",
    [
        "<FRAMESET rows={}><frame src=a></FRAMESET>",
        "<title>t</title><frameset><frame src={}></frameset>",
        "<frame src={}>",
        "<p>x</p><frameset rows={}></frameset>",
        "<frameset></frameset><p id={}>",
    ],
)
def test_frames(page):
    assert compared("a.html", page.format(1), page.format('"1"')).equal
    assert not compared("a.html", page.format(1), page.format(2)).equal


def test_a_page_of_frames_needs_no_html_tag():
    page = "<title>t</title><frameset><frame src=a><noframes>x</noframes></frameset>\n"
    assert compared("a.html", page, f"<html>{page}</html>").equal


@pytest.mark.parametrize(
    ("legacy", "rewrite", "equal"),
    [
        ('lat="51.5"', 'lat="51.5004"', True),
        ('lat="-1e3"', 'lat="-1000"', True),
        ('lat="51.5"', 'lat="51.6"', False),
        ('id="1"', 'id="1.0"', False),
        ('ID="1"', 'ID="1.0"', False),
        ('xmlns:n="urn:n" n:id="1"', 'xmlns:n="urn:n" n:id="1.0"', False),
        ('zip="01234"', 'zip="1234"', False),
        ('size="1 kg"', 'size="1.0 kg"', False),
        ('on="20240301"', 'on="20240301.0"', False),
        ('lat="1"', 'lat=""', False),
    ],
)
@pytest.mark.parametrize("order", [[], [{"select": "r", "compare": "set"}]])
def test_numbers_in_attributes(legacy, rewrite, equal, order):
    pair = [f"<r><p {attributes}/><q/></r>" for attributes in (legacy, rewrite)]
    for name in ("a.xml", "a.html"):
        assert compared(name, *pair, {"numbers": True, "epsilon": 0.001}, *order).equal == equal
    assert not compared("a.xml", *pair, {"epsilon": 0.001}, *order).equal


@pytest.mark.parametrize(
    ("legacy", "rewrite", "equal"),
    [
        ('xmlns:a="urn:1" i:type="a:T"', 'xmlns:b="urn:1" i:type=" b:T "', True),
        ('xmlns:a="urn:1" i:type="a:T"', 'xmlns="urn:1" i:type="T"', True),
        ('xmlns:a="urn:1" i:type="a:T"', 'xmlns:a="urn:2" i:type="a:T"', False),
        ('xmlns:a="urn:1" i:type="a:T"', 'i:type="a:T"', False),
        ('xmlns:a="urn:1" i:type="a:T"', 'i:type="{urn:1}T"', False),
        ('xmlns="urn:1" i:type="T"', 'xmlns="urn:2" i:type="T"', False),
        ('xmlns:a="urn:1" type="a:T"', 'xmlns:b="urn:1" type="b:T"', False),
    ],
)
def test_a_schema_type_is_named_by_its_namespace(legacy, rewrite, equal):
    page = '<i:v xmlns:i="http://www.w3.org/2001/XMLSchema-instance" {}/>'
    assert compared("a.xml", page.format(legacy), page.format(rewrite)).equal == equal


@pytest.mark.parametrize(
    ("tag", "equal"),
    [("seat", False), ("svg", True), ('p xmlns="http://www.w3.org/1999/xhtml"', True)],
)
def test_class_is_a_set_only_for_a_browser(tag, equal):
    assert compared("a.xml", f'<{tag} class="a b"/>', f'<{tag} class="b a"/>').equal == equal


@pytest.mark.parametrize("use", ["<a>&e;</a>", "<a/>"])
def test_an_outside_parameter_entity_reads_no_local_file(project, use):
    outside = project.write("e.dtd", '<!ENTITY e "private words">')
    project.write("a.xml", f'<!DOCTYPE a [<!ENTITY % p SYSTEM "{outside.as_uri()}">%p;]>{use}')
    project.write("b.xml", "<a>other</a>")
    done = project.harness("compare", "a.xml", "b.xml")
    assert done.code == 3
    assert "never fetched" in " ".join(done.text.split())
    assert "private" not in done.text


@pytest.mark.parametrize(
    ("name", "page", "pinned"),
    [
        ("a.html", "<script>// a\n{}()</script>", "// a {}()"),
        ("a.html", "<p>a<b> {}</b></p>", "{}"),
        ("a.xml", "<r><![CDATA[ a  {}]]></r>", "a {}"),
        ("a.xml", '<r class="{} a"/>', "a {}"),
        ("a.xml", '<r xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:type="i:{}"/>', "i:{}"),
    ],
)
def test_a_pin_of_release_0_1_still_holds(name, page, pinned):
    [difference] = compared(name, page.format("x"), page.format("y")).differences
    values = (json.dumps(pinned.format(word)) for word in "xy")
    pin = Pin("s", "c", name, difference.path, difference.kind, *values)
    assert claim([pin], [difference]) == ({0}, [])


def test_a_pin_of_release_0_1_on_an_added_script_still_holds():
    [added] = compared("a.html", "<p></p>", "<p><script>a\nb</script></p>").differences
    pin = Pin("s", "c", "a.html", added.path, added.kind, None, '"<script>a b</script>"')
    assert claim([pin], [added]) == ({0}, [])


@pytest.mark.parametrize(
    ("legacy", "rewrite"),
    [("<p>a<b>x</b>", "<p>a<b>{}y</b>"), ("<p>a<b> x</b>", "<p>a<b>{}y</b>"), ("", "<p>a<b>{}y")],
)
def test_a_new_pin_does_not_accept_a_later_space(legacy, rewrite):
    [accepted], later = (
        compared("a.html", legacy, rewrite.format(s)).differences for s in ("", " ")
    )
    assert claim([pin_of("s", "c", accepted)], later)[0] == set()
