"""The names under which outputs are compared, where those are not the names of their files."""

from collections.abc import Mapping

from harness.formats.rulebook import Rulebook
from harness.formats.table.arrow.parts import Parts, WithPartsGathered, has_parts
from harness.model import Output, Outputs
from harness.rules import in_scope


def with_parts_gathered(outputs: Outputs, rulebook: Rulebook) -> Outputs:
    """Each folder of Parquet parts as one table, unless a rule, check or pin takes its files."""

    def may_gather(folder: str, parts: list[str]) -> bool:
        pinned = any(name.startswith(f"{folder}/") for name in rulebook.digested)
        if pinned or rulebook.for_output(folder).format != "parquet":
            return False
        inner = (check for check in rulebook.checks if not in_scope(folder, check.output))
        if any(in_scope(name, check.output) for check in inner for name in parts):
            return False
        policies = [rulebook.for_output(name).policy for name in parts]
        return not any(
            policy.ignored or policy.option("identical") or policy.option("format") == "bytes"
            for policy in policies
        )

    return WithPartsGathered(outputs, may_gather) if has_parts(outputs) else outputs


def paired(outputs: dict[str, Output], pairs: Mapping[str, str]) -> dict[str, Output]:
    """Under legacy's names. `pairs` gives the rewrite's name for each of those."""
    if not pairs:
        return outputs
    found = dict(WithPartsGathered(outputs, lambda folder, _: folder in pairs.values()))
    for name, written_as in pairs.items():
        if written_as in found and name not in found:
            found[name] = renamed(found.pop(written_as), written_as)
    return found


def unpaired(outputs: dict[str, Output]) -> dict[str, Output]:
    """The files, under the names that they were written with."""
    files: dict[str, Output] = {}
    for label, output in outputs.items():
        name = output.written_as or label
        if isinstance(output, Parts):
            files |= {f"{name}/{path}": part for path, part in output.files.items()}
        else:
            files[name] = output
    return files


def renamed(output: Output, written_as: str) -> Output:
    output.written_as = written_as
    return output
