"""A scratch project, and the real command line run inside it."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

REPO = Path(__file__).parent.parent
HARNESS = [sys.executable, "-m", "harness"]
GIT_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Test"), ("EMAIL", "test@example.invalid"))
}


def clean_environment():
    """Without what a CI service sets, so that no test sees a real token or API address."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name != "CI"
        and not name.startswith(("CI_", "GITHUB_", "GITLAB_", "GIT_", "GH_", "PYTEST_"))
        and not name.upper().endswith(("_PROXY", "FORCE_COLOR"))
    }
    quiet_git = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return inherited | GIT_IDENTITY | quiet_git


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


@dataclass
class Scratch:
    root: Path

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

    def harness(self, *arguments, env=None, cwd="."):
        done = subprocess.run(
            [*HARNESS, *map(str, arguments)],
            cwd=self.root / cwd,
            env=clean_environment() | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert not done.stderr.startswith("Traceback"), done.stderr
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
