"""What the paths in a folder of Parquet parts say, and files that cannot stand for each other."""

import polars as pl
import pytest

from harness import UnreadableError, compare
from tests.support.table_files import workbook


def parts(folder, values):
    for name, value in values.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pl.DataFrame({"v": [value]}).write_parquet(folder / name)
    return folder


def test_a_folder_that_names_no_column_still_counts(tmp_path):
    legacy = parts(tmp_path / "a.parquet", {"2023/0.parquet": 1, "2024/0.parquet": 2})
    renamed = parts(tmp_path / "b.parquet", {"2023/x.parquet": 1, "2024/y.parquet": 2})
    swapped = parts(tmp_path / "c.parquet", {"2023/0.parquet": 2, "2024/0.parquet": 1})
    assert compare(legacy, renamed).equal
    found = compare(legacy, swapped, tolerances=[{"key": ["v"]}]).differences
    assert [(each.legacy, each.rewrite) for each in found] == [("2023", "2024"), ("2024", "2023")]


def test_parts_follow_each_other_by_number(tmp_path):
    folder = parts(tmp_path / "a.parquet", {f"part.{n}.parquet": n for n in range(11)})
    for rows, equal in ((list(range(11)), True), ([0, 1, 10, *range(2, 10)], False)):
        pl.DataFrame({"v": rows}).write_parquet(whole := tmp_path / "b.parquet")
        assert compare(folder, whole, tolerances=[{"ordered": True}]).equal is equal


def test_a_workbook_beside_a_csv_is_refused_for_what_it_is(tmp_path):
    (text := tmp_path / "a.csv").write_text("v\n1\n")
    (book := tmp_path / "b.xlsx").write_bytes(workbook([["v"], [1]]))
    with pytest.raises(UnreadableError, match=r"written as b\.xlsx, which cannot be read as csv"):
        compare(text, book)
    with pytest.raises(UnreadableError, match=r"as a\.csv, which cannot be read as spreadsheet"):
        compare(book, text)


def test_an_exception_for_a_stray_file_leaves_the_parts_one_table(project):
    copy = "import shutil; shutil.copytree('{}', out / 't.parquet')".format
    project.commands(copy("old"), copy("new"), cases=(1,))
    parts(project.root / "old", {"a.parquet": 1})
    parts(project.root / "new", {"b.parquet": 1})
    project.write("new/notes.txt", "stray")
    assert project.run().code == 1
    project.harness("except", "--issue", "7", "--reason", "notes")
    assert project.run().code == 0
    parts(project.root / "new", {"b.parquet": 2})
    assert project.run().code == 1
