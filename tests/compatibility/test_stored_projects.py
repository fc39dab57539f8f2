"""What version 1 stored must open in every later release. Never regenerate these samples."""

import shutil
from pathlib import Path

SAMPLES = Path(__file__).with_name("v1")


def test_settings_lock_snapshots_noise_and_contracts(project):
    shutil.copytree(SAMPLES / "project", project.root, dirs_exist_ok=True)
    done = project.run()
    assert (done.code, len(done.report["cases"])) == (0, 5)
    assert "up to date" in project.harness("lock").stdout
    assert "2 unchanged" in project.harness("freeze").stdout
    project.write("rewrite.sh", project.read("rewrite.sh").replace(": 3", ": 5"))
    assert {group["suite"] for group in project.run().report["groups"]} == {"frozen", "live"}


def test_json_reports(project):
    done = project.reported("merge", SAMPLES / "shard-1.json", SAMPLES / "shard-2.json")
    found = [d for case in done.report["cases"] for d in case["differences"]]
    assert (done.code, len(done.report["cases"])) == (1, 5)
    assert [(d["path"], d["legacy"], d["rewrite"]) for d in found] == [("$.threads", 1, "NaN")] * 2
