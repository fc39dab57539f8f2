"""The ledger's stored format."""

import shutil
from datetime import date

import pytest

from harness.errors import ConfigError
from harness.waivers.ledger import EXCEPTIONS, Pin, read_ledger, write_entries
from tests.support.scratch import REPO

SAMPLE = REPO / "tests/compatibility/v1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLE / EXCEPTIONS, tmp_path / EXCEPTIONS)


def test_version_1_is_read_and_written_back_the_same(tmp_path):
    entry = read_ledger(SAMPLE)[123]
    assert (entry.status, entry.expires, entry.phase) == ("promoted", date(2026, 4, 15), (5,))
    assert entry.pins[1] == Pin("reports", "doc7", "stats.json", "$.lines", "changed", "2", "3")
    write_entries(tmp_path, [entry])
    for name in (f"{EXCEPTIONS}/123.toml", f"{EXCEPTIONS}/123.jsonl"):
        assert (tmp_path / name).read_text() == (SAMPLE / name).read_text()


def test_files_as_an_editor_on_windows_saves_them_read_the_same(tmp_path, folder):
    for file in folder.iterdir():
        file.write_text("\ufeff" + file.read_text() + "\n", "utf-8", newline="\r\n")
    assert read_ledger(tmp_path) == read_ledger(SAMPLE)


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        ("123.toml", "version = 1", "version = 3", "version 3 is newer"),
        ("123.toml", "issue = 123", "issue = 124", "match the file's name"),
        ("123.toml", "expires", "expire", "did you mean `expires`"),
        ("123.toml", '"promoted"', '"closed"', "Use one of: 'open'"),
        ("123.jsonl", '"changed"', '"other"', "123.jsonl:2: "),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, folder, name, old, new, complaint):
    (folder / name).write_text((folder / name).read_text().replace(old, new))
    with pytest.raises(ConfigError, match=complaint):
        read_ledger(tmp_path)
