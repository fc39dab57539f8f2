"""Reading a `[suite.NAME]` table of `harness.toml`."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from harness.config.database_sides import with_databases
from harness.config.lines import with_line
from harness.config.observing import check_observe
from harness.config.schema import validate
from harness.config.service_sides import with_services
from harness.config.settings import ProjectFile, Suite
from harness.config.side_table import as_side, kind_keys, read_side, split_steps
from harness.config.slowdown import check_slowdown
from harness.errors import ConfigError, did_you_mean
from harness.model import Doubt

SUITE_NAME = re.compile(r"\w[\w.-]*")
_DIMENSION = re.compile(r"python|platform|(packages|probes)\..+")


def read_suite(name: str, file: ProjectFile, label: str, text: str) -> Suite:
    """The suite as it runs. An error names the file by `label`, with the line in `text`."""
    where = f"{label}: [suite.{name}]"
    try:
        suite = with_databases(_suite(name, file.suite[name], file, where), where)
        check_observe(suite, where)
        _check_pairs(suite.pairs, where)
        check_slowdown(suite, where)
    except ConfigError as error:
        raise ConfigError(with_line(str(error), label, text, name)) from None
    return suite


def _suite(name: str, table: object, file: ProjectFile, where: str) -> Suite:
    if not SUITE_NAME.fullmatch(name):
        raise ConfigError(f"{where}: use only letters, digits, `_`, `-` and `.` in a suite's name.")
    if not isinstance(table, Mapping):
        raise ConfigError(f"{where}: expected a table. Put the suite's keys under this header.")
    for key in table.keys() & {"strict", "seed"}:
        raise ConfigError(f"{where}: `{key}` is for the whole project. Move it above every table.")
    if "build" in table:
        raise ConfigError(f"{where}: `build` belongs to one side. Write `rewrite.build`.")
    for side in ("legacy", "rewrite"):
        as_side(table.get(side, {}), f"{where}: `{side}`")
    suite = validate({**table, "legacy": {}, "rewrite": {}}, Suite, where, name=name)
    suite = replace(suite, **split_steps(suite, ("setup", "teardown"), where))
    _check_suite(suite, where)
    _check_baseline(suite, where)
    _check_answers(suite, where)
    rewrite = read_side("rewrite", file.rewrite, table.get("rewrite", {}), suite, where)
    if suite.baseline == "expected":
        if "legacy" in table:
            raise ConfigError(
                f'{where}: baseline = "expected" has no legacy side. Remove `legacy`.'
            )
        return with_services(replace(suite, legacy=None, rewrite=rewrite), where)
    own = table.get("legacy", {})
    retired = suite.baseline == "snapshot" and not kind_keys([*own, *file.legacy])
    legacy = None if retired else read_side("legacy", file.legacy, own, suite, where)
    return with_services(replace(suite, legacy=legacy, rewrite=rewrite), where)


def _check_suite(suite: Suite, where: str) -> None:
    if not suite.timeout.is_finite() or suite.timeout <= 0:
        raise ConfigError(f"{where}: `timeout` must be a number of seconds above 0.")
    if not suite.ok_codes:
        raise ConfigError(f"{where}: `ok_codes` is empty. List at least one exit code.")
    for code in suite.ok_codes:
        if str(code) in map(str, suite.rejects):
            raise ConfigError(f"{where}: {code} is in both `ok_codes` and `rejects`. Choose one.")
    if isinstance(suite.result, str) and {"", ".", ".."} & set(suite.result.split("/")):
        raise ConfigError(f'{where}: `result` must be a file name, such as "result.html".')
    if suite.cases is not None and not suite.corpus:
        raise ConfigError(f"{where}: `cases` needs a `corpus` folder to look in. Add one.")
    if suite.in_place and not suite.corpus:
        raise ConfigError(f"{where}: `in_place` needs a `corpus` to copy from. Add one.")


def _check_baseline(suite: Suite, where: str) -> None:
    for dimension in suite.parity:
        if not _DIMENSION.fullmatch(dimension):
            known = ["python", "platform", "packages.NAME", "probes.NAME"]
            hint = did_you_mean(dimension, known, f". Use one of {', '.join(known)}.")
            raise ConfigError(f"{where}: `parity`: unknown dimension `{dimension}`{hint}")
    if suite.baseline == "expected" and (suite.parity or suite.result is False or not suite.corpus):
        raise ConfigError(
            f'{where}: baseline = "expected" needs a .jsonl `corpus` and a `result`, '
            "and has no second side for `parity`. Correct those keys."
        )


def _check_answers(suite: Suite, where: str) -> None:
    for name, reason in suite.no_doubt.items():
        if name not in set(Doubt):
            hint = did_you_mean(name, map(str, Doubt), f". Use one of {', '.join(Doubt)}.")
            raise ConfigError(f"{where}: `no_doubt`: unknown doubt `{name}`{hint}")
        if not reason.strip():
            raise ConfigError(f"{where}: `no_doubt`: `{name}` has no reason. Say why it is meant.")


def _check_pairs(pairs: dict[str, str], where: str) -> None:
    names = [*pairs, *pairs.values()]
    for name in names:
        if not name or names.count(name) > 1 or "*" in name:
            raise ConfigError(
                f"{where}: `pairs` cannot have `{name}`. Give each output's whole name, and only "
                'once, as in `pairs = { "out.csv" = "out.parquet" }`.'
            )
