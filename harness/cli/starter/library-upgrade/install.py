"""Makes an environment that holds one release of the made-up library `slugmaker`.

It stands in for `python3 -m venv FOLDER` and `FOLDER/bin/pip install slugmaker==RELEASE`.
"""

import argparse
import shutil
import venv
from pathlib import Path

RELEASES = Path(__file__).parent / "releases"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, choices=[Path(".venv-old"), Path(".venv-new")])
parser.add_argument("release", choices=sorted(path.name for path in RELEASES.iterdir()))
asked = parser.parse_args()

venv.create(asked.folder, symlinks=True)
(asked.folder / ".gitignore").write_text("*\n")
packages = next(asked.folder.glob("lib/*/site-packages"))
shutil.copy(RELEASES / asked.release / "slugmaker.py", packages)

for earlier in packages.glob("slugmaker-*.dist-info"):
    shutil.rmtree(earlier)
metadata = packages / f"slugmaker-{asked.release}.dist-info"
metadata.mkdir()
(metadata / "METADATA").write_text(f"Name: slugmaker\nVersion: {asked.release}\n")
(metadata / "RECORD").write_text("slugmaker.py,,\n")
print(f"installed slugmaker {asked.release} in {asked.folder}")
