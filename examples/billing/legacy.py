"""Bills each customer's open calls, one customer after another."""

import sqlite3
import sys

CENTS_A_MINUTE = 9

db = sqlite3.connect(sys.argv[1])
for customer, free in db.execute("SELECT id, free_minutes FROM customers").fetchall():
    calls = db.execute(
        "SELECT id, minutes FROM calls WHERE customer = ? AND invoice IS NULL", [customer]
    ).fetchall()
    if calls:
        (count,) = db.execute("SELECT count(*) FROM invoices").fetchone()
        invoice = f"INV-{count + 1}"
        cents = max(sum(minutes for _, minutes in calls) - free, 0) * CENTS_A_MINUTE
        db.execute("INSERT INTO invoices VALUES (?, ?, ?)", [invoice, customer, cents])
        for call, _ in calls:
            db.execute("UPDATE calls SET invoice = ? WHERE id = ?", [invoice, call])
db.commit()
