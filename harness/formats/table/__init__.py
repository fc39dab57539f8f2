"""Tables: rows under named columns."""
