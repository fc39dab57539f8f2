"""`harness --help` and `harness --version`."""

import harness


def test_the_version_is_printed_and_no_command_summary_is_cut(project):
    assert project.harness("--version").stdout == f"harness {harness.__version__}\n"
    summaries = project.harness("--help").stdout.partition("Commands:")[2]
    assert "shrink" in summaries
    assert "...\n" not in summaries
