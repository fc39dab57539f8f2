from harness.cli import options


def command(
    phase: options.Phases = None,
    suite: options.Suites = None,
    case: options.Cases = None,
    config: options.Config = None,
) -> None:
    """List the suites, with their phases and case counts."""
    from harness.config import list_cases, load_project, narrow, select_suites
    from harness.report.columns import aligned
    from harness.report.terminal import print_lines

    project = load_project(config)
    selection = options.selection(phase, suite, case)
    cases = {
        each.name: list_cases(project.root, each) for each in select_suites(project, selection)
    }
    header, rows = ("suite", "phase", "cases", "baseline", "corpus"), []
    for name, listed in (narrow(cases, selection) if case else cases).items():
        each = project.suites[name]
        shown_phase = "-" if each.phase is None else str(each.phase)
        cells = (name, shown_phase, f"{len(listed):,}", each.baseline, ", ".join(each.corpus))
        rows.append((cells, ""))
    print_lines(aligned(header, rows))
