"""Pure decisions: the verdict, parity, causes, and what counts as looser."""
