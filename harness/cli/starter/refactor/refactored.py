"""Made-up train fares, in cents, with the loop taken out."""


def fare(km, age):
    if km <= 0:
        raise ValueError("a trip must have a length")
    cents = 150 + 12 * min(km, 100) + 8 * max(km - 100, 0)
    is_reduced = age < 12 or age >= 65
    return cents // 2 if is_reduced else cents
