"""An output that holds several tables, each of which is compared as any table is."""
