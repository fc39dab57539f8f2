"""A made-up job: fines each member 20 cents for a late day, and at most 500 for one loan."""

import sqlite3
import sys
from datetime import datetime

database = sqlite3.connect(sys.argv[1])
owed = {}
for member, days_late in database.execute("SELECT member, days_late FROM loans"):
    if days_late > 0:
        owed[member] = owed.get(member, 0) + min(20 * days_late, 500)
for member, cents in owed.items():
    now = datetime.now().isoformat()
    database.execute("INSERT INTO fines VALUES (?, ?, ?)", (member, cents, now))
database.commit()
database.close()
