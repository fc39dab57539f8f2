"""From a red run to its cause: drift, audit and shrink."""
