"""A new database for each execution: making, seeding, reading and dropping it."""

from harness.databases.engine import Engine, Instance, Script, SeedError
from harness.databases.opening import clear_up_after, open_engine
from harness.databases.passwords import passwords_in

__all__ = [
    "Engine", "Instance", "Script", "SeedError", "clear_up_after", "open_engine", "passwords_in",
]  # fmt: skip
