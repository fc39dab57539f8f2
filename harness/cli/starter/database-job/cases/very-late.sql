INSERT INTO loans VALUES (1, 'm3', 90), (2, 'm3', 4);
