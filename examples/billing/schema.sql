CREATE TABLE customers (id integer PRIMARY KEY, name text NOT NULL, free_minutes integer NOT NULL);
CREATE TABLE invoices (id text PRIMARY KEY, customer integer NOT NULL, cents integer);
CREATE TABLE calls (id integer PRIMARY KEY, customer integer NOT NULL, minutes integer, invoice text);

INSERT INTO customers VALUES (1, 'Bakery', 0), (2, 'Library', 30);
