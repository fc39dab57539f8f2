"""One change reads as one cause: groups that look like parts of one are folded into their parent.

What must not be overlooked is never folded: a changed outcome, a failed check, a hard place, and a
text that was cut short. Nothing here bears on a verdict.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from msgspec.structs import replace

from harness.model import Difference, Kind
from harness.verdict.groups import Group
from harness.verdict.harm import Harm, is_cut_short
from harness.verdict.wildcards import OTHER_ELEMENTS, is_markup, path_steps

_Steps = tuple[str, ...]
"""A pattern in pieces. The first stands for the root."""

_ROOT_ELEMENT = ":root"
_MARKUP_STEP = re.compile(r"(?= > |(?<!\\)\[)")
_SVG = re.compile(r"(?:^|.*? > )svg(?:#\S+)?(?= > |\[|$)")
_SHAPE = re.compile(r"(?:g|path|rect|circle|ellipse|line|polyline|polygon|text|defs|clipPath|use)#")
_ANY_DRAWING = "svg"
_NOUNS = ("key", "column", "attribute", "element", "table")
_VERBS = {Kind.REMOVED: "removed", Kind.ADDED: "added", Kind.ORDER: "moved"}
_KEY_CHANGES = ("key removed", "key added")
_DEEPEST = 32
_FEWEST_REDRAWN = 3
_FEWEST_ADDED = 2
_FEWEST_REMOVED = 3
_FEWEST_CHANGED = 5
_FEWEST_SWAPPED = 2
_MOST_LOPSIDED = 4
_SCATTERED_ADDITIONS = 4
_SCATTERED_SWAPS = 6


def fold(groups: Iterable[Group]) -> list[Group]:
    """Each group is in the result once: by itself, or as a member.

    A folded group's `cases` is that of its commonest member, which the caller may have to raise.
    """
    by_output = _split(groups, lambda g: (g.suite, g.output, g.cause, g.issue, g.problem))
    return [cause for alike in by_output for cause in _fold_output(alike)]


def drawing_of(found: Difference, shown_at: str) -> str:
    """The SVG drawing that a difference in markup is in. `shown_at` is its group's pattern."""
    if found.output.lower().endswith(".svg"):
        return _ROOT_ELEMENT
    if drawing := _SVG.match(found.pattern):
        return drawing[0] if shown_at == found.pattern else _ANY_DRAWING
    return _ANY_DRAWING if _SHAPE.match(found.pattern) else ""


def _fold_output(groups: list[Group]) -> Iterator[Group]:
    drawn, in_trees = [], []
    for group in groups:
        if group.harm is Harm.LOST and is_cut_short(group.example):
            group.what = "text cut short"
        if group.harm is Harm.BROKEN or group.what:
            yield group
        elif group.drawing:
            drawn.append(group)
        elif len(steps := _steps_to(group)) > 1:
            in_trees.append((steps, group))
        else:
            yield group
    yield from _fold_drawings(drawn)
    for root in dict.fromkeys(steps[:1] for steps, _ in in_trees):
        yield from _fold_under(root, [each for each in in_trees if each[0][:1] == root])


def _steps_to(group: Group) -> _Steps:
    if group.pattern.startswith("$"):
        steps = ("$", *path_steps(group.pattern))
    elif is_markup(group.example) and group.pattern != OTHER_ELEMENTS:
        own_text = [""] if group.example.message.startswith("text ") else []
        steps = ("", *_MARKUP_STEP.split(group.pattern), *own_text)
    else:
        return ()
    return steps[:_DEEPEST]


def _fold_drawings(groups: list[Group]) -> Iterator[Group]:
    """An element with an id does not say which drawing it is in, but there is often only one."""
    named = {group.drawing for group in groups} - {_ANY_DRAWING}
    for parts in [groups] if len(named) == 1 else _split(groups, lambda group: group.drawing):
        if len(parts) < _FEWEST_REDRAWN:
            yield from parts
            continue
        place = min({part.drawing for part in parts}, key=lambda name: name == _ANY_DRAWING)
        kinds = {part.kind for part in parts}
        swapped = {Kind.REMOVED, Kind.ADDED} <= kinds
        yield _folded(place, parts, f"redrawn: {_tally(parts)}", replaced=swapped)


def _fold_under(parent: _Steps, below: list[tuple[_Steps, Group]]) -> list[Group]:
    children, deeper = [], defaultdict(list)
    for steps, group in below:
        if len(steps) == len(parent) + 1:
            children.append(group)
        else:
            deeper[steps[: len(parent) + 1]].append((steps, group))
    causes = _fold_children(parent, children)
    for child, inside in deeper.items():
        causes += _fold_under(child, inside)
    return _fold_scattered(parent, causes)


def _fold_children(parent: _Steps, groups: list[Group]) -> list[Group]:
    """The fields of a record, like the keys of the root, are separate facts when they change."""
    is_root, is_record = len(parent) == 1, parent[-1].startswith("[*")
    changed = [] if is_root or is_record else [g for g in groups if g.harm is Harm.CHANGED]
    if not is_root:
        for alike in _about_as_common([*_of_kinds(groups, Kind.REMOVED, Kind.ADDED), *changed]):
            if _is_replacement(alike):
                groups = _with_replacement(groups, parent, alike)
    for alike in _split((g for g in changed if g in groups), lambda group: group.cases):
        if len(alike) >= _FEWEST_CHANGED:
            groups = _with_alike(groups, parent, alike)
    for alike in _about_as_common(_of_kinds(groups, Kind.REMOVED, harm=Harm.LOST)):
        if len(alike) >= _FEWEST_REMOVED:
            groups = _with_alike(groups, parent, alike)
    groups = _with_respelt_keys(groups, parent)
    added = _of_kinds(groups, Kind.ADDED)
    return _with_alike(groups, parent, added) if len(added) >= _FEWEST_ADDED else groups


def _with_respelt_keys(groups: list[Group], parent: _Steps) -> list[Group]:
    """A key that went and one that came, such as `user_id` and `userId`, are read together."""
    keys = (g for g in groups if not g.members and g.example.message in _KEY_CHANGES)
    for alike in _split(keys, lambda g: (re.sub(r"[\W_]", "", g.pattern).casefold(), g.cases)):
        pair = [*_of_kinds(alike, Kind.REMOVED, harm=Harm.LOST), *_of_kinds(alike, Kind.ADDED)]
        names = [_steps_to(group)[-1].removeprefix(".") for group in pair]
        if [g.kind for g in pair] == [Kind.REMOVED, Kind.ADDED] and names[0] != names[1]:
            what = "`{}` removed, `{}` added".format(*names)
            groups = [_folded(_pattern(parent), pair, what), *_without(groups, pair)]
    return groups


def _fold_scattered(parent: _Steps, causes: list[Group]) -> list[Group]:
    """Causes at several depths below one parent."""
    if len(parent) > 1:
        for alike in _split(_of_kinds(causes, Kind.REMOVED, Kind.ADDED), lambda g: g.cases):
            if len(alike) >= _SCATTERED_SWAPS and _is_replacement(alike):
                causes = _with_replacement(causes, parent, alike)
    added = _of_kinds(causes, Kind.ADDED)
    return _with_alike(causes, parent, added) if len(added) >= _SCATTERED_ADDITIONS else causes


def _is_replacement(groups: list[Group]) -> bool:
    kinds = Counter(part.kind for part in _parts(groups))
    fewer, more = sorted((kinds[Kind.REMOVED], kinds[Kind.ADDED]))
    return fewer >= _FEWEST_SWAPPED and more <= fewer * _MOST_LOPSIDED


def _with_replacement(causes: list[Group], parent: _Steps, alike: list[Group]) -> list[Group]:
    whole = _folded(_pattern(parent), alike, f"replaced: {_tally(alike)}", replaced=True)
    return [whole, *_without(causes, alike)]


def _with_alike(causes: list[Group], parent: _Steps, alike: list[Group]) -> list[Group]:
    parts = _parts(alike)
    noun, *others = {part.example.message.partition(" ")[0] for part in parts}
    # A wildcard stands for any number of keys.
    countable = noun in _NOUNS and not others and not any(p.pattern.endswith(".*") for p in parts)
    verb = _VERBS.get(parts[0].kind, "changed")
    what = f"{len(parts):,} {noun}s {verb}" if countable else f"{verb} at {len(parts):,} places"
    return [_folded(_pattern(parent), alike, what), *_without(causes, alike)]


def _folded(pattern: str, groups: list[Group], what: str, *, replaced: bool = False) -> Group:
    members = sorted(_parts(groups), key=lambda part: part.rank)
    return replace(
        members[0],
        pattern=pattern,
        what=what,
        harm=Harm.REPLACED if replaced else members[0].harm,
        members=tuple(members),
        cases=max(member.cases for member in members),
        differences=sum(member.differences for member in members),
        decides=any(member.decides for member in members),
        places={},
    )


def _tally(groups: list[Group]) -> str:
    """Such as `3 removed, 1 changed, 4 added`."""
    parts = sorted(_parts(groups), key=lambda part: part.harm)
    verbs = Counter(_VERBS.get(part.kind, "changed") for part in parts)
    return ", ".join(f"{count:,} {verb}" for verb, count in verbs.items())


def _pattern(steps: _Steps) -> str:
    return "".join(steps) or _ROOT_ELEMENT


def _parts(groups: list[Group]) -> list[Group]:
    return [part for group in groups for part in group.members or (group,)]


def _of_kinds(groups: list[Group], *kinds: Kind, harm: Harm | None = None) -> list[Group]:
    return [group for group in groups if group.kind in kinds and harm in (None, group.harm)]


def _without(groups: list[Group], taken: list[Group]) -> list[Group]:
    gone = set(taken)
    return [group for group in groups if group not in gone]


def _about_as_common(groups: list[Group]) -> Iterator[list[Group]]:
    """What few cases have is another change than what most of them have."""
    rest = sorted(groups, key=lambda group: -group.cases)
    while rest:
        alike = [group for group in rest if group.cases * 2 >= rest[0].cases]
        yield alike
        rest = rest[len(alike) :]


def _split(groups: Iterable[Group], key: Callable[[Group], Hashable]) -> list[list[Group]]:
    alike = defaultdict(list)
    for group in groups:
        alike[key(group)].append(group)
    return list(alike.values())
