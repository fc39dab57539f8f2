CREATE TABLE items (name TEXT PRIMARY KEY, cents INTEGER NOT NULL, stock INTEGER NOT NULL);

CREATE TABLE orders (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    item TEXT NOT NULL REFERENCES items,
    count INTEGER NOT NULL,
    discount INTEGER,
    total INTEGER NOT NULL,
    follows TEXT REFERENCES orders (id)
);

-- The items and their prices are made up.
INSERT INTO items VALUES ('pen', 150, 40), ('ink', 799, 3);
