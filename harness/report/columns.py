"""A table as lines of text, which a narrow terminal or a pipe never cuts."""

from collections.abc import Container, Iterable, Iterator, Sequence

from harness.wording import visible

Line = list[tuple[str, str]]
"""Pairs of text and a rich style."""


def line_of(text: str, style: str = "") -> Line:
    """Users' text in one style."""
    return [(visible(text), style)]


def aligned(
    header: Sequence[str], rows: Iterable[tuple[Sequence[str], str]], right: Container[int] = ()
) -> Iterator[Line]:
    """Each row is its cells and its style. The columns in `right` end level."""
    table = [(list(map(visible, cells)), style) for cells, style in [(header, "dim"), *rows]]
    widths = [max(len(cells[n]) for cells, _ in table) for n in range(len(header))]
    for cells, style in table:
        padded = [
            cell.rjust(widths[n]) if n in right else cell.ljust(widths[n])
            for n, cell in enumerate(cells)
        ]
        yield [("  ".join(padded).rstrip(), style)]


def shortened_path(path: str, limit: int) -> str:
    """Without its middle, since the end is what tells a long path from its neighbours."""
    if len(path) <= limit:
        return path
    start = limit // 4
    return f"{path[:start]}…{path[start + 1 - limit :]}"
