-- The loans of a made-up lending library.
CREATE TABLE loans (id INTEGER PRIMARY KEY, member TEXT NOT NULL, days_late INTEGER NOT NULL);
CREATE TABLE fines (member TEXT PRIMARY KEY, cents INTEGER NOT NULL, charged_at TEXT NOT NULL);
