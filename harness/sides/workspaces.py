"""Node's workspaces, whose links in `node_modules` lead back into the work tree."""

from contextlib import suppress
from pathlib import Path


def link_workspaces(root: Path, top: Path, export: Path) -> None:
    """Node looks upwards from the export, and must meet the revision's own packages first."""
    for folder in (folder for folder in (root, *root.parents) if folder.is_relative_to(top)):
        installed = folder / "node_modules"
        for link in (*installed.glob("[!@.]*"), *installed.glob("@*/*")):
            package = link.resolve() if link.is_symlink() else link
            if package.is_relative_to(top) and "node_modules" not in package.relative_to(top).parts:
                twin = export / link.relative_to(folder)
                twin.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    twin.symlink_to(export / package.relative_to(top))
