"""The output `(database)`: all tables of an execution's database, as JSON Lines.

The first line names the engine. Each table is a line that describes it and then an array for each
row. The last line tells in which columns the side changed what it was given.
"""
