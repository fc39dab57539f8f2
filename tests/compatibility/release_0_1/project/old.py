import os


def describe(n):
    if n < 0:
        raise ValueError("negative")
    return {"half": n / 2, "odd": {1, 3}, "pair": (n, None), "word": "é", "large": 2**70}


def threads():
    return {"n": int(os.environ["OMP_NUM_THREADS"]) + 0.5}
