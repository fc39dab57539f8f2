"""How a browser sets each element among the text around it."""

from harness.formats.markup.tree import Layout

_BLOCKS = """
    address article aside base blockquote body br caption center col colgroup dd details dialog
    dir div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr
    html legend li link listing main menu meta nav ol optgroup option p pre search section
    source summary table tbody td tfoot th thead title tr track ul xmp
"""
_BOXES = """
    audio button canvas embed iframe img input math meter object progress select svg textarea video
"""
_IN_HTML: dict[str, Layout] = {
    **dict.fromkeys(_BLOCKS.split(), "block"),
    **dict.fromkeys(_BOXES.split(), "box"),
    **dict.fromkeys(("script", "style", "template"), "unseen"),
}
_IN_SVG_TEXT = ("tspan", "textPath", "tref", "a")


def html_layout(name: str) -> Layout:
    return _IN_HTML.get(name, "inline")


def is_svg_span(name: str, parent_name: str) -> bool:
    """Whether an SVG element's text runs on with that of its parent."""
    return name in _IN_SVG_TEXT and (parent_name == "text" or parent_name in _IN_SVG_TEXT)
