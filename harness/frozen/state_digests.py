"""Digests of a project's rules and evidence, by which a report is known to be current."""

from pathlib import Path

from harness.config import TOLERANCES, Project
from harness.frozen.digests import code_digests, digest_of, text_digest
from harness.frozen.snapshots import MANIFEST
from harness.frozen.stored import FROZEN


def tolerances_digest(project: Project) -> str:
    return text_digest(project.root / TOLERANCES)


def frozen_digest(root: Path) -> str:
    """Snapshots count through their manifests, which hold their digests."""
    patterns = ("*.json", "noise/*", "exceptions/*", f"snapshots/*/{MANIFEST}")
    files = [path for pattern in patterns for path in (root / FROZEN).glob(pattern)]
    return digest_of(code_digests(root, files))
