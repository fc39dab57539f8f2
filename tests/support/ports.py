"""Made-up ports that pass their corpus and hide a fault, which the `witness` shows.

Some are modules of the standard library with one change. A control has no fault and no witness.
"""

import importlib
import inspect
import json
import textwrap
from dataclasses import dataclass


@dataclass
class Port:
    legacy: str
    change: tuple[str, str]
    corpus: list[list]
    witness: list | None

    @property
    def rewrite(self):
        assert self.change[0] in self.legacy, self.change[0]
        return self.legacy.replace(*self.change, 1)

    def differs(self, arguments):
        """Without the harness: whether legacy answers, and the rewrite fails or says otherwise."""
        answers = []
        for source in (self.legacy, self.rewrite):
            scope = {"__name__": "side"}
            exec(source, scope)
            try:
                answers.append(repr(scope["f"](*json.loads(json.dumps(arguments)))))
            except Exception:
                answers.append(None)
        return answers[0] is not None and answers[0] != answers[1]

    def write(self, root):
        (root / "old.py").write_text(self.legacy, "utf-8")
        (root / "new.py").write_text(self.rewrite, "utf-8")
        lines = "".join(json.dumps({"args": row}) + "\n" for row in self.corpus)
        (root / "cases.jsonl").write_text(lines, "utf-8")
        (root / "harness.toml").write_text(
            'version = 1\n[suite.port]\ncorpus = "cases.jsonl"\nargs = ["{*json.args}"]\n'
            'legacy.function = "old:f"\nrewrite.function = "new:f"\n'
        )


def own(source, *rest):
    return Port(textwrap.dedent(source), *rest)


def library(module, call, *rest):
    return Port(f"{inspect.getsource(importlib.import_module(module))}\n\n{call}\n", *rest)


PORTS = {
    "derived-total": own(
        """
        def f(lines: list[dict[str, int]], shipping: int) -> int:
            total = sum(line["price"] * line["count"] for line in lines) + shipping * 3
            return total - 700 if total >= 123_457 else total
        """,
        (">=", ">"),
        [[[{"price": 250, "count": 2}, {"price": 990, "count": 1}], 40]],
        [[{"price": 123_457, "count": 1}], 0],
    ),
    "check-digit": own(
        """
        def f(account: str) -> str:
            if len(account) != 9 or not account.isdigit():
                return "malformed"
            rest = sum(int(d) * w for d, w in zip(account, range(9, 0, -1))) % 11
            if rest == 10 and account.startswith("77"):
                return "savings"
            return "valid" if rest == 0 else "invalid"
        """,
        ('"savings"', '"invalid"'),
        [["123456789"], ["12-34"]],
        ["770000001"],
    ),
    "state-machine": own(
        """
        MOVES = {("new", "pay"): "paid", ("paid", "pack"): "packed", ("packed", "ship"): "sent",
                 ("sent", "return"): "back", ("back", "refund"): "closed"}
        def f(events: list[str]) -> str:
            state = "new"
            for event in events:
                state = MOVES.get((state, event), state)
            return state
        """,
        ('"closed"', '"paid"'),
        [[["pay", "pack"]], [["pack"]]],
        [["pay", "pack", "ship", "return", "refund"]],
    ),
    "version-pattern": own(
        r"""
        import re
        def f(text: str) -> list:
            found = re.fullmatch(r"v(\d+)\.(\d+)(?:-(alpha|beta|rc)\.(\d{1,3}))?", text)
            return list(found.groups()) if found else []
        """,
        ("{1,3}", "{1,2}"),
        [["v1.2"], ["none"]],
        ["v1.2-rc.100"],
    ),
    "touching-spans": own(
        """
        def f(spans: list[list[int]]) -> list:
            merged = []
            for start, end in sorted(spans):
                if len(merged) > 2 and start <= merged[-1][1] < end:
                    merged[-1][1] = end
                else:
                    merged.append([start, end])
            return merged
        """,
        ("start <=", "start <"),
        [[[[10, 20], [300, 450]]]],
        [[[1, 2], [3, 4], [5, 6], [6, 9]]],
    ),
    "week-53": own(
        """
        from datetime import date
        def f(day: str) -> str:
            year, week, _ = date.fromisoformat(day).isocalendar()
            return f"{year}-{week}"
        """,
        ("{year}-{week}", "{year}-{min(week, 52)}"),
        [["2023-06-14"]],
        ["2020-12-31"],
    ),
    "long-name": own(
        """
        def f(name: str, tags: list[str]) -> str:
            if len(name.encode()) > 255 and "archive" in tags:
                return name[:100]
            return name
        """,
        ("len(name.encode())", "len(name)"),
        [["report", ["draft"]]],
        ["é" * 200, ["archive"]],
    ),
    "remainder": own(
        """
        def f(a: int, b: int) -> int:
            return 1 if a % 997 == 41 and b - a == 5000 else 0
        """,
        ("return 1", "return 2"),
        [[3, 4]],
        [41, 5041],
    ),
    "textwrap": library(
        "textwrap",
        "def f(text: str, width: int): return wrap(text, width)",
        ("if hyphen > 0 and any(", "if hyphen > 1 and any("),
        [["The quick brown fox jumps", 10], ["one two", 40]],
        ["1-23456789", 4],
    ),
    "shlex": library(
        "shlex",
        "def f(text: str): return split(text)",
        ("nextchar != self.state and nextchar != escapedstate", "nextchar != escapedstate"),
        [["cp a b"], ["echo 'two words'"]],
        ['"\\\\"'],
    ),
    "fnmatch": library(
        "fnmatch",
        "def f(name: str, pattern: str): return fnmatchcase(name, pattern)",
        ("if j < n and pat[j] == ']':", "if False:"),
        [["a.txt", "*.txt"], ["b1", "[ab]?"]],
        ["]", "[]]"],
    ),
    "url": library(
        "urllib.parse",
        "def f(base: str, url: str): return urljoin(base, url)",
        ("if segments[-1] in ('.', '..'):", "if segments[-1] in ('.',):"),
        [["http://a.invalid/b/c/d", "e"], ["http://a.invalid/", "/x?y=1"]],
        ["http://a.invalid/b/c/d", ".."],
    ),
    "ip-address": library(
        "ipaddress",
        "def f(text: str): return str(ip_address(text))",
        (
            "if doublecolon_len > best_doublecolon_len:",
            "if doublecolon_len >= best_doublecolon_len:",
        ),
        [["192.0.2.1"], ["2001:db8::1"]],
        ["1:0:0:2:3:0:0:4"],
    ),
    "fraction": library(
        "fractions",
        "def f(text: str): return str(Fraction(text))",
        ("denominator *= 10**-exp", "denominator = 10**-exp"),
        [["3/4"], ["1.25"]],
        ["1.5e-2"],
    ),
    "colour": library(
        "colorsys",
        "def f(h: float, s: float, v: float): return hsv_to_rgb(h, s, v)",
        ("i = i%6", "i = min(i, 5)"),
        [[0.2, 0.5, 0.9]],
        [1.0, 0.5, 0.9],
    ),
    "difflib": library(
        "difflib",
        "def f(a: list[str], b: list[str]): return list(unified_diff(a, b))",
        ("if tag == 'equal' and i2-i1 > nn:", "if tag == 'equal' and i2-i1 >= nn:"),
        [[["a", "b", "c"], ["a", "x", "c"]]],
        [list("1abcdef2"), list("3abcdef4")],
    ),
    "control-sort": own(
        """
        def f(rows: list[dict[str, int]]) -> list:
            return sorted(rows, key=lambda row: -row["score"])
        """,
        ('-row["score"])', 'row["score"], reverse=True)'),
        [[[{"id": 1, "score": 5}, {"id": 2, "score": 7}]]],
        None,
    ),
    "control-loop": own(
        """
        def f(count: int) -> int:
            return sum(range(count))
        """,
        ("sum(range(count))", "sum(n for n in range(count))"),
        [[10]],
        None,
    ),
}
