"""What `parity` can ask of any kind of side: its fixed variables, and what its `probes` print."""

import tempfile

from harness.sides.launcher import Launcher
from harness.sides.location import fixed_variables
from harness.sides.running import run_command
from harness.sides.tokens import PathTokens
from harness.system.printed_text import KEPT_TAIL

_PROBE_SECONDS = 60.0


def own_dimensions(launcher: Launcher, tokens: PathTokens) -> dict[str, str]:
    """Runs each probe. One that fails or prints nothing gives no dimension."""
    pinned = {
        name: launcher.case_variables.get(name, launcher.env[name]) for name in fixed_variables(0)
    }
    probes = launcher.location.side.probes
    probed = {name: _printed_by(argv, launcher, tokens) for name, argv in probes.items()}
    return {f"pins.{name}": value for name, value in pinned.items()} | {
        f"probes.{name}": value for name, value in probed.items() if value
    }


def _printed_by(
    command: tuple[str, ...] | str, launcher: Launcher, tokens: PathTokens
) -> str | None:
    folder = tempfile.mkdtemp(dir=launcher.scratch)
    ending = run_command(
        [launcher.location.fixed(word) for word in command],
        cwd=launcher.cwd,
        env=launcher.env | {"TMPDIR": f"{folder}/"},
        stdin=None,
        timeout=_PROBE_SECONDS,
        scratch=folder,
    )
    if ending.name != "0":
        return None
    printed = (ending.result or b"") + ending.stderr.encode()[-KEPT_TAIL:]
    return tokens.apply(printed).decode(errors="replace").strip()
