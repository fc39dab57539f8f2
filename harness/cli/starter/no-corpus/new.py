"""The rewrite, with a fault that no test reaches."""


def shipping(cents, country):
    if country != "FR":
        return 990
    return 0 if cents > 7350 else 490
