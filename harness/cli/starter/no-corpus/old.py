"""Made-up costs of shipping, in cents."""


def shipping(cents, country):
    if country == "FR":
        if cents >= 7350:
            return 0
        return 490
    return 990
