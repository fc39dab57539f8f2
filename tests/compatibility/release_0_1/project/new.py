def describe(n):
    if n < 0:
        raise ValueError("below zero")
    return {"large": 2**70, "word": "é", "pair": [n, None], "odd": [1, 3], "half": n * 0.5}


def threads():
    return {"n": 3.5}
