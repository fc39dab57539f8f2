INSERT INTO loans VALUES (1, 'm1', 2), (2, 'm1', 5), (3, 'm2', 1);
