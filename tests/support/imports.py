"""Which modules a command loads when a user starts it."""

import subprocess
import sys
from importlib.util import find_spec

from tests.support.scratch import clean_environment

# `-X importtime` would leave out the modules that `importlib.import_module` loads.
LISTING = """
import atexit, sys
atexit.register(lambda: print("loaded:", *sys.modules, file=sys.stderr))
sys.modules.update(dict.fromkeys({}))
from harness.cli import main
main()
"""


def loaded_by(project, *arguments, without=()):
    """The names of the modules. The command must succeed, though it cannot import `without`."""
    done = subprocess.run(
        [sys.executable, "-c", LISTING.format(list(without)), *arguments],
        cwd=project.root,
        env=clean_environment(),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return set(done.stderr.rpartition("loaded:")[2].split())


def installed(*names):
    """The names as a set. That a module was not loaded proves nothing unless it could have been."""
    missing = [name for name in names if find_spec(name) is None]
    assert not missing, f"not installed: {missing}"
    return set(names)
