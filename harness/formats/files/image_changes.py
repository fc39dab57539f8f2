"""Changes to an image, for `audit` to plant."""

import io
from pathlib import PurePosixPath
from random import Random

import numpy as np
from PIL import Image

from harness.formats.changes import PAST_EPSILON, Change, Edits
from harness.formats.files.image_files import KIND_BY_SUFFIX
from harness.formats.files.magnitudes import Values
from harness.formats.files.pixels import Picture
from harness.rules import OutputRules


def planted(frame: Picture, rules: OutputRules, random: Random) -> Edits[bytes] | None:
    """For `audit`. The copy has one frame and 8 bits a channel, whatever the original had."""
    kind = KIND_BY_SUFFIX.get(PurePosixPath(rules.name).suffix.lower(), "PNG")
    if frame.samples.itemsize > 2:
        return None
    samples = (frame.samples[..., :3] // frame.unit).astype(np.uint8)
    height, width, _ = samples.shape
    tolerance = rules.tolerance(rules.policy, "frame *")
    step = min(int(tolerance.bound(b"255")), 255) + 1 if tolerance else 1

    def write(changed: Values) -> bytes:
        Image.fromarray(changed).save(written := io.BytesIO(), kind, lossless=True)
        return written.getvalue()

    def moved(area: tuple[slice, slice], by: int) -> Values:
        changed, part = samples.copy(), samples[area].astype(np.int16)
        changed[area] = np.where(part < 128, part + by, part - by).clip(0, 255)
        return changed

    y, x, everywhere = random.randrange(height), random.randrange(width), np.s_[:, :]
    patch = np.s_[y : y + height // 10 + 1, x : x + width // 10 + 1]
    changes = {
        "patch painted over": lambda: moved(patch, 255),
        "row of pixels added": lambda: np.concatenate([samples, samples[-1:]]),
    }
    if kind not in ("JPEG", "GIF"):  # These would round a faint change away as they are written.
        changes["pixel changed"] = lambda: moved(np.s_[y : y + 1, x : x + 1], 255)
        changes[PAST_EPSILON] = lambda: moved(everywhere, step)
    return write(samples), [Change(k, "frame *", make).then(write) for k, make in changes.items()]
