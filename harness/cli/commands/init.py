from pathlib import Path
from typing import Annotated

from typer import Argument

from harness.errors import ConfigError

_STARTER = Path(__file__).parent.parent / "starter"


def command(
    folder: Annotated[Path, Argument(help="Where to write it.")] = Path(),
) -> None:
    """Write a small working project to edit. Overwrites nothing."""
    import os

    from harness.system.atomic_files import write_whole

    sources = [path for path in _STARTER.rglob("*.*") if "__pycache__" not in path.parts]
    names = sorted(path.relative_to(_STARTER) for path in sources)
    if taken := [str(folder / name) for name in names if os.path.lexists(folder / name)]:
        raise ConfigError(
            f"nothing was written, because this is here already: {', '.join(taken)}. "
            "Edit that, or name another folder: harness init FOLDER"
        )
    for name in names:
        write_whole(folder / name, (_STARTER / name).read_bytes())
        print(f"wrote {folder / name}")
    there = "" if folder == Path() else f"in {folder}, "
    print(f"\nNext: {there}`harness run`. Then point harness.toml at your own programs and corpus.")
