"""`harness drift`: a lean inside the tolerance is found, and noise is not taken for one."""

import csv
import io

import polars as pl

from harness.triage.drift import Timing

RULE = '[[rule]]\nepsilon = 0.02\nwhy = "heuristic"'
WORKER = 'isolation = "worker"'


def table(project):
    return list(csv.DictReader(io.StringIO(project.harness("drift", "--csv", "-").stdout)))


def test_a_slide_of_a_tenth_of_epsilon_in_every_document_is_found(project):
    scores = 'return {"cer": round(x / 100 + %s, 6), "wer": x / 50}'
    project.functions(scores % 0, scores % 0.002, WORKER, cases=range(30), rules=RULE)
    assert project.run().code == 0
    told = project.harness("drift")
    assert (told.code, project.harness("drift", "--fail-on-bias").code) == (0, 1)
    assert "Bias at 1 of the 1 place" in told.stdout
    (row,) = table(project)
    assert (row["place"], row["count"], row["lean"]) == ("$.cer", "30", "up")
    assert round(float(row["mean_delta"]), 9) == 0.002
    assert round(float(row["share_of_epsilon"]), 9) == 0.1


def test_symmetric_noise_over_a_hundred_metrics_raises_no_alarm(project):
    names = "[a + b for a in 'abcdefghij' for b in 'klmnopqrst']"
    legacy = f"return {{'m' + name: 0.5 for name in {names}}}"
    rewrite = f"""
        noise = random.Random(x)
        return {{'m' + name: 0.5 + noise.uniform(-0.01, 0.01) for name in {names}}}
    """
    project.functions(legacy, rewrite, WORKER, cases=range(60), rules=RULE)
    assert project.run().code == 0
    assert project.harness("drift", "--fail-on-bias").code == 0
    assert [row["lean"] for row in table(project)] == ["no"] * 100


def test_too_few_cases_are_not_called_unbiased(project):
    project.functions("return [0.5]", "return [0.501]", rules=RULE)
    project.run()
    assert "too few moved to tell" in project.harness("drift").stdout


def test_no_cell_of_the_csv_is_a_formula(project):
    write = "(out / '=SUM(1);@x.json').write_text(json.dumps({'a;=b': %s}))"
    project.commands(write % 1.0, write % 0.999, rules=RULE)
    project.run()
    (row,) = table(project)
    texts = [row[column] for column in ("suite", "output", "place")]
    assert texts == ["s", "'=SUM(1);'@x.json", '$["a;\'=b"]']


def test_a_much_slower_rewrite_is_pointed_out(project):
    project.functions("return x", "time.sleep(1); return x", cases=(1,))
    project.run("--repeats", 1)
    assert "more than twice as slow" in project.harness("drift").stdout


def test_a_rewrite_that_takes_under_a_second_is_not_called_slow():
    assert not Timing("s", cases=9, legacy=0.001, rewrite=0.99).slow
    assert Timing("s", cases=9, legacy=0.49, rewrite=1.0).slow


def test_a_run_that_compared_nothing_cannot_pass_the_bias_check(project):
    project.functions("return x", "raise KeyError")
    project.run()
    assert project.harness("drift", "--fail-on-bias").code == 3


def test_a_lean_in_a_column_of_a_parquet_file_is_found(project):
    copy = "(out / 't.parquet').write_bytes(Path(f'%s{x}.parquet').read_bytes())"
    rules = f'{RULE}\noutput = "t.parquet"\ncolumn = "price"'
    project.commands(copy % "old", copy % "new", cases=range(10), rules=rules)
    for x in range(10):
        for side, slide in (("old", 0), ("new", 0.002)):
            rows = {"n": [1, 2], "price": [x + slide + 0.5, x + slide + 0.25]}
            pl.DataFrame(rows).write_parquet(project.root / f"{side}{x}.parquet")
    assert project.run().code == 0
    assert project.harness("drift", "--fail-on-bias").code == 1
    (row,) = table(project)
    assert (row["output"], row["count"], row["lean"]) == ("t.parquet", "20", "up")
    assert "price" in row["place"]
    assert round(float(row["mean_delta"]), 9) == 0.002
