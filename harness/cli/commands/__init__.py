"""One file a command. Each imports what it calls only when it runs, to keep `--help` quick."""
