"""The made-up job as one statement."""

import sqlite3
import sys

database = sqlite3.connect(sys.argv[1])
database.execute("""
    INSERT INTO fines
    SELECT member, sum(min(20 * days_late, 500)), datetime('now')
    FROM loans WHERE days_late > 0 GROUP BY member
""")
database.commit()
database.close()
