name: Gate

on:
  pull_request:
  merge_group:

permissions:
  contents: read
  issues: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install .
      - name: Allow the network namespace that blocks outside hosts
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: harness audit
      - run: >-
          harness gate --json reports/run.json --junit reports/junit.xml
          --markdown reports/comment.md --html reports/report.html
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: harness-reports
          path: reports/
