"""Places panels on a page in rows, trying seeded orders and keeping the tightest."""

import random

TRIES = 12


class DoesNotFit(ValueError):
    pass


def arrange(page: dict, seed: int) -> dict:
    panels, width, gap = page["panels"], page["width"], page["gap"]
    if too_wide := [name for name, size in panels.items() if size[0] > width]:
        raise DoesNotFit(f"wider than the page: {', '.join(too_wide)}")
    rng = random.Random(seed)
    orders = [list(panels), *(sorted(panels, key=lambda _: rng.random()) for _ in range(TRIES))]
    layouts = [place({name: panels[name] for name in order}, width, gap) for order in orders]
    return max(layouts, key=lambda layout: layout["score"]) | {"plain_score": layouts[0]["score"]}


def place(panels: dict[str, list[float]], page_width: float, gap: float) -> dict:
    boxes = {}
    x = y = bottom = ink = moment = 0.0
    for name, (width, height) in panels.items():
        if x + width > page_width:
            x, y = 0.0, bottom + gap
        boxes[name] = {"x": x, "y": y}
        ink += width * height
        moment += width * height * (x + width / 2)
        x, bottom = x + width + gap, max(bottom, y + height)
    fill = ink / (page_width * bottom)
    balance = 1 - abs(2 * moment / (ink * page_width) - 1)
    return {
        "order": list(panels),
        "boxes": boxes,
        "height": bottom,
        "fill": fill,
        "score": 0.8 * fill + 0.2 * balance,
    }
