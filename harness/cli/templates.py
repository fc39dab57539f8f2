"""The projects that `harness init` can write. Each is a folder of `starter/`."""

from dataclasses import dataclass
from pathlib import Path

from harness.errors import ConfigError

_STARTER = Path(__file__).parent / "starter"


@dataclass(frozen=True)
class Template:
    """A small working project, and the commands that take it to its first green run."""

    name: str
    summary: str
    commands: tuple[str, ...] = ("harness run",)

    def files(self) -> dict[Path, bytes]:
        """The content of each file, by its path in the project."""
        folder = _STARTER / self.name
        return {
            path.relative_to(folder): path.read_bytes()
            for path in sorted(folder.rglob("*"))
            if path.is_file() and "__pycache__" not in path.parts
        }


PLAIN = Template("plain", "two scripts that print JSON (default)")

# Each has a page of its name in docs/recipes/.
RECIPES = (
    Template(
        "library-upgrade",
        "two releases of one library",
        ("python3 install.py .venv-old 1.0", "python3 install.py .venv-new 1.1", "harness run"),
    ),
    Template(
        "refactor",
        "the work tree against a git revision",
        (
            "git init --quiet",
            "git add src/fares.py",
            'git commit --quiet -m "Add the fares" src/fares.py',
            "git tag before-refactor",
            "cp refactored.py src/fares.py",
            "harness run",
        ),
    ),
    Template("cli-tool", "a command-line tool in another language"),
    Template("data-job", "a job that reads and writes tables"),
    Template("database-job", "a job that changes rows in a database"),
    Template("web-service", "two HTTP servers"),
    Template("cloud-pipeline", "programs that call a cloud API"),
    Template(
        "no-corpus",
        "a function with tests, and no corpus",
        ("harness capture -- python3 -m unittest test_old", "harness run"),
    ),
)


def find_template(name: str) -> Template:
    for template in (PLAIN, *RECIPES):
        if template.name == name:
            return template
    raise ConfigError(f"there is no template `{name}`. Choose one of these:\n{list_templates()}")


def list_templates() -> str:
    """A line for each template, with its name and what it shows."""
    width = max(len(template.name) for template in RECIPES)
    return "\n".join(f"  {each.name:{width}}  {each.summary}" for each in (PLAIN, *RECIPES))
