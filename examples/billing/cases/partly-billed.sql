INSERT INTO invoices VALUES ('paid', 1, 45);
INSERT INTO calls VALUES (1, 1, 5, 'paid'), (2, 1, 7, NULL);
