"""Bills all open calls in one transaction of set operations."""

import sqlite3
import sys
import uuid

BILL = """
BEGIN;
CREATE TEMP TABLE due AS
    SELECT uuid() AS invoice, customer, max(sum(minutes) - free_minutes, 0) * 9 AS cents
    FROM calls JOIN customers ON customers.id = customer
    WHERE calls.invoice IS NULL GROUP BY customer;
INSERT INTO invoices SELECT invoice, customer, cents FROM due;
UPDATE calls SET invoice = (SELECT invoice FROM due WHERE due.customer = calls.customer)
    WHERE invoice IS NULL;
COMMIT;
"""

db = sqlite3.connect(sys.argv[1])
db.create_function("uuid", 0, lambda: str(uuid.uuid4()))
db.executescript(BILL)
