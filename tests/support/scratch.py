"""A scratch project, and the real command line run inside it."""

import atexit
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tests.support.forking import ForkServers

REPO = Path(__file__).parents[2]
HARNESS = [sys.executable, "-m", "harness"]
GIT_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Test"), ("EMAIL", "test@example.invalid"))
}
PRELUDE = "import json, os, random, signal, sys, time\nfrom pathlib import Path\n"
FUNCTION_SUITE = """
corpus = "cases.jsonl"
legacy.function = "old:f"
rewrite.function = "new:f"
args = ["{json}"]
"""
COMMAND_SUITE = """
corpus = "cases.jsonl"
legacy.command = ["{python}", "old.py", "{input}", "{output}"]
rewrite.command = ["{python}", "new.py", "{input}", "{output}"]
"""


def require(program):
    """For tests outside `tests/`, which fail rather than skip."""
    found = shutil.which(program)
    assert found, f"prerequisite missing: {program}"
    return found


def clean_environment():
    """Without what a CI service sets, so that no test sees a real token or API address."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in ("CI", "PYTHONDONTWRITEBYTECODE")
        and not name.startswith(("CI_", "GITHUB_", "GITLAB_", "GIT_", "GH_", "PYTEST_"))
        and not name.upper().endswith(("_PROXY", "FORCE_COLOR"))
    }
    quiet_git = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return inherited | GIT_IDENTITY | quiet_git


WARM = ForkServers(clean_environment())
atexit.register(WARM.close)


def launch(arguments, cwd, env, timeout):
    """The command line in a new interpreter, as a user starts it."""
    return subprocess.run(
        [*HARNESS, *arguments],
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )


def hear_ctrl_c():
    """A `preexec_fn`: where the tests run as a shell's background job, SIGINT starts ignored."""
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # So does this, under `nohup`.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@dataclass
class Finished:
    code: int
    stdout: str
    stderr: str
    report: dict | None = None

    @property
    def text(self):
        return self.stdout + self.stderr

    @property
    def causes(self):
        """Case id -> cause, from the JSON report."""
        return {case["case"]: case["cause"] for case in self.report["cases"]}

    @property
    def cause(self):
        """The one cause that every case has."""
        (cause,) = set(self.causes.values())
        return cause


@dataclass
class Scratch:
    """A project in a temporary folder."""

    root: Path
    forks: bool = True
    """Set it to False to start a new interpreter for each command, with one job for each core."""

    def write(self, name, content):
        """Text is dedented, bytes are written as they are, and anything else as JSON."""
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        elif not isinstance(content, bytes):
            content = json.dumps(content).encode()
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text
        self.write(name, text.replace(old, new).encode())

    def copy(self, folder, to="."):
        """A folder of this repository, as a user would copy it."""
        leftovers = shutil.ignore_patterns("__pycache__", ".harness")
        shutil.copytree(REPO / folder, self.root / to, ignore=leftovers, dirs_exist_ok=True)

    def copy_example(self):
        for folder in ("corpora", "examples", "fixtures", "frozen"):
            self.copy(folder, folder)
        for name in ("harness.toml", "tolerances.toml"):
            shutil.copy(REPO / name, self.root)

    def harness(self, *arguments, env=None, cwd="."):
        """Runs a command. In a fork, it has one job unless `--jobs` asks for more."""
        env = clean_environment() | (env or {})
        start = WARM.run if self.forks and WARM.can_run(env) else launch
        done = start(list(map(str, arguments)), self.root / cwd, env, timeout=300)
        assert not re.search("^Traceback", done.stderr, re.MULTILINE), done.stderr
        assert "the harness itself failed" not in done.stdout + done.stderr, done.stdout
        return Finished(done.returncode, done.stdout, done.stderr)

    def reported(self, *arguments, **options):
        """A command with `--json`, and its report parsed."""
        path = self.root.parent / f"{self.root.name}-report.json"
        path.unlink(missing_ok=True)
        finished = self.harness(*arguments, "--json", path, **options)
        finished.report = json.loads(path.read_bytes()) if path.exists() else None
        return finished

    def run(self, *arguments, **options):
        return self.reported("run", *arguments, **options)

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.root,
            env=clean_environment(),
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, message):
        if not (self.root / ".git").exists():
            self.git("init", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def configure(self, suite="", *, top="", rules=None):
        """One suite, `s`, with these keys."""
        body = "\n".join(map(textwrap.dedent, ("version = 1", top, "[suite.s]", suite)))
        self.write("harness.toml", body + "\n")
        if rules is not None:
            self.write("tolerances.toml", "version = 1\n" + textwrap.dedent(rules) + "\n")

    def lines(self, *cases, name="cases.jsonl"):
        self.write(name, "".join(json.dumps(case) + "\n" for case in cases))

    def functions(self, legacy, rewrite, suite="", *, cases=(1, 2, 3), **more):
        """Each side is the body of `f(x)`, and each case a value of `x`."""
        for name, body in (("old", legacy), ("new", rewrite)):
            self.function(name, body)
        self.lines(*cases)
        self.configure(FUNCTION_SUITE + textwrap.dedent(suite), **more)

    def function(self, module, body, before=""):
        body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
        self.write(f"{module}.py", f"{PRELUDE}{textwrap.dedent(before)}\ndef f(x):\n{body}\n")

    def commands(self, legacy, rewrite, suite="", *, cases=(1, 2, 3), **more):
        """Each side is a script that sees the case as `x` and its output folder as `out`."""
        for name, body in (("old", legacy), ("new", rewrite)):
            self.script(name, body)
        self.lines(*cases)
        self.configure(COMMAND_SUITE + textwrap.dedent(suite), **more)

    def script(self, name, body):
        start = "x = json.loads(Path(sys.argv[1]).read_bytes()); out = Path(sys.argv[2])\n"
        self.write(f"{name}.py", PRELUDE + start + textwrap.dedent(body).strip() + "\n")
