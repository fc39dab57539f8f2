"""Which white space in HTML, SVG and XML counts."""

import pytest

from tests.support.comparing import compared, found

EXACT = {"whitespace": "exact"}
XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'


def equal_without_marked(name, source, *rules):
    """Whether the space that `_` stands for can go, whichever side has it."""
    pair = source.replace("_", " "), source.replace("_", "")
    [verdict] = {compared(name, *sides, *rules).equal for sides in (pair, pair[::-1])}
    return verdict


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", "<p>not<em>_able</em></p>"),
        ("a.html", "<p><em>not_</em>able</p>"),
        ("a.html", "<b>not_</b><i>able</i>"),
        ("a.html", "<td>not<a href=x><b>_<i>able</i></b></a></td>"),
        ("a.html", "<p>not<span>_</span>able</p>"),
        ("a.html", "<p>not<b></b><script></script><my-tag><!-- c -->_able</my-tag></p>"),
        ("a.html", "<p><img src=a><a>_able</a></p>"),
        ("a.html", "<a><div>not<em>_able</em></div></a>"),
        ("a.html", "<button>not<em>_able</em></button>"),
        ("a.html", "<svg><text>not<tspan>_able</tspan></text></svg>"),
        ("a.svg", "<svg><text><tspan>1_</tspan><tspan>5</tspan></text></svg>"),
        ("a.xml", "<para>not<hi><b>_able</b></hi></para>"),
        ("a.xml", f"<p {XHTML}><b>not</b><i>_able</i></p>"),
        ("a.xml", "<r><![CDATA[_a]]></r>"),
        ("a.xml", "<r><![CDATA[_]]></r>"),
        ("a.xml", "<r>x<![CDATA[a _b]]><b/></r>"),
        ("a.xml", "<r><![CDATA[a]]>_<![CDATA[b]]></r>"),
        ("a.xml", "<script><![CDATA[_a]]></script>"),
        ("a.xml", '<!DOCTYPE r [<!ENTITY e "<![CDATA[a _b]]>">]><r>&e;</r>'),
        ("a.html", "<style>a::after { content: 'x _y' }</style>"),
        ("a.html", "<script type=text/python>if a:\n b()\n_c()</script>"),
    ],
)
def test_a_space_that_counts(name, source):
    assert not equal_without_marked(name, source)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html", "<p>not <em>_able_</em> to</p>"),
        ("a.html", "<p><em>_able_</em></p>"),
        ("a.html", "<p>a<br><em>_able_</em><br>b</p>"),
        ("a.html", "<a>_one_</a> <a>_two_</a>"),
        ("a.html", "<p><b>not </b><i>_able</i></p>"),
        ("a.html", "<p>a<button>_b_</button>c</p>"),
        ("a.html", "a<a>_<div>b</div>_</a>c"),
        ("a.html", "<style>_a {_ color: red }/* it's_ x */</style>"),
        ("a.html", "<script type=text/template><p>a _b</p></script>"),
        ("a.svg", "<svg><text>_a_</text><text>_<tspan>_b_</tspan>_</text></svg>"),
        ("a.xml", "<r>_<a>_x_</a><b>_y_</b></r>"),
        ("a.xml", "<r>_<![CDATA[a  b]]>_</r>"),
        ("a.xml", "<r><?pi <![CDATA[ ?>_<a>_x</a><b><![CDATA[y]]></b></r>"),
    ],
)
def test_a_space_that_is_layout_counts_only_on_request(name, source):
    assert equal_without_marked(name, source)
    assert not equal_without_marked(name, source, EXACT)


def test_an_ignored_element_neither_makes_nor_fills_a_gap():
    ignored = {"select": "time", "compare": "ignore"}
    assert equal_without_marked("a.html", "<p>a<time>_1</time>b</p>", ignored)
    assert not equal_without_marked("a.html", "<p>a<b><time>1 </time>_b</b></p>", ignored)


def test_exact_white_space_reaches_below_its_place_and_no_further():
    rule = EXACT | {"select": "a"}
    assert not equal_without_marked("a.xml", "<r><a><c>_x</c></a><b>y</b></r>", rule)
    assert equal_without_marked("a.xml", "<r>_<a>x</a><b>_y</b></r>", rule)
    assert not equal_without_marked(
        "a.xml", "<r><a>_x</a></r>", EXACT, {"select": "a", "compare": "exact"}
    )


def test_white_space_alone_is_nothing_to_compare():
    page = "<p>a</p>\n"
    assert not compared("a.html", page, page, EXACT, {"select": "p", "compare": "ignore"}).compared


def test_cdata_is_only_a_spelling():
    assert found("a.xml", "<r><![CDATA[ a  <b ]]></r>", "<r> a  &lt;b </r>") == []
    assert found("a.xml", "<r><![CDATA[a  b]]></r>", "<r>a b</r>") == [("r", "changed")]
    wide = [f"<r><![CDATA[{text}]]></r>".encode("utf-16") for text in ("a\nb", "a b")]
    assert found("a.xml", *wide) == [("r", "changed")]
    data = ['<r><![CDATA[{"a": 1,\n "b": "x y"}]]></r>', '<r>{"b":"x y","a":1}</r>']
    assert found("a.xml", *data, {"select": "r", "compare": "json"}) == []


def test_freed_white_space_in_an_xml_value_is_shown(project):
    project.write("a.xml", "<r><code>  A1</code><same> x</same><pad> </pad></r>")
    project.write("b.xml", "<r>\n <code>A1</code>\n <same> x</same><pad/></r>")
    done = project.harness("compare", "a.xml", "b.xml")
    assert done.code == 0
    assert "r > code and 1 other place white space differs" in " ".join(done.text.split())


def scripts_equal(legacy, rewrite, *rules):
    return compared(
        "a.html", f"<script>{legacy}</script>", f"<script>{rewrite}</script>", *rules
    ).equal


@pytest.mark.parametrize(
    "code",
    [
        "// start\ndraw()",
        "a(); // start\ndraw()",
        "<!-- old\ndraw()",
        "a = 1\nb = 2",
        "function f() { return\n1 }",
        "function f() { return /*\n*/ 1 }",
        "g(function () { return\n(1) })",
        "a\n++b",
        "function f() { return\n.5 }",
        "a = {function: 1}; f()\ng()",
        "a++\nb",
        "a = {}\nb()",
        "a = function () {}\nb()",
        "p.catch(f)\nb()",
        "a.do\nb()",
        "a = `x\ny`",
        "a = `${ `x\ny` }`",
        "a = `${ {b: 1} };\ny`",
        "a = /'/; b = `;\n'`",
        "a = b / 2; c = `/;\n`",
        "a = 'never closed;\nb()",
    ],
)
def test_a_line_break_that_changes_a_script(code):
    assert not scripts_equal(code, code.replace("\n", " "))


@pytest.mark.parametrize(
    "code",
    [
        "a = 'x y'",
        'a = "\\" y"',
        "a = /x y/",
        "a = {} / 2 + '/ y'",
        "if (a) /[/] y/.test(b)",
        "a = '//'; b = 'x y'",
        "/* it's */ a = 'x y'",
        "a = b++ / 2 + '/ y'",
    ],
)
def test_spaces_in_a_literal(code):
    assert not scripts_equal(code, code.replace(" y", "  y"))


@pytest.mark.parametrize(
    "code",
    [
        "\nlet a = 1;\nf(a);\n",
        "if (a)\n{\nb()\n}\nelse\n{\nc();\n}\nd()",
        "function f(a,\nb) {\nreturn a +\nb\n}\nf()",
        "a\n.b()\n.c([\n1,\n2\n])",
        "/* one\ntwo */\na = `${\nb\n}`",
    ],
)
def test_a_line_break_that_is_layout(code):
    assert scripts_equal(code, code.replace("\n", " "))


def test_a_script_can_be_indented_anew():
    code = "// it's first\na = 1 // one\nb = a / 2\n\nc = /'/\nd()"
    assert scripts_equal(code, code.replace("\n", " \r\n\t"))


def test_a_script_around_embedded_json():
    rule = {"embedded_json": {"D": "D ="}}
    assert not scripts_equal("D = {}\ngo()", "D = {} go()", rule)
    assert scripts_equal('D = {"a": 1}\ngo()', 'D =\n{"a":1} \n go()', rule)


def test_a_script_in_svg_is_code_even_in_cdata():
    page = "<svg><script><![CDATA[{}]]></script></svg>".format
    assert not compared("a.svg", page("// a\nb()"), page("// a b()")).equal
    assert compared("a.svg", page("a();b()"), page("\n a();b()\n")).equal


def test_exact_white_space_through_snapshots_audit_and_exceptions(project):
    writes = "(out / 'a.xml').write_text('<r><c>{}A1</c><d><![CDATA[ x ]]></d></r>')".format
    suite = 'result = false\nbaseline = "snapshot"'
    rules = '[[rule]]\nselect = "c"\nwhitespace = "exact"'
    project.commands(writes(" "), writes(""), suite, cases=(1,), rules=rules)
    assert project.harness("freeze").code == 0
    assert project.harness("audit", "--min-caught", "100%").code == 0
    assert project.run().code == 1
    assert project.harness("except", "--issue", "7", "--reason", "no padding").code == 0
    assert project.run().code == 0
    project.commands(writes(" "), writes("  "), suite, cases=(1,), rules=rules)
    assert project.run().code == 1
