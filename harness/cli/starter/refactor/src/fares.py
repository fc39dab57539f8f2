"""Made-up train fares, in cents."""


def fare(km, age):
    if km <= 0:
        raise ValueError("a trip must have a length")
    cents = 150
    for each in range(km):
        if each < 100:
            cents += 12
        else:
            cents += 8
    if age < 12:
        return cents // 2
    if age > 64:
        return cents // 2
    return cents
