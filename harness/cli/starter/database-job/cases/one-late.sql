INSERT INTO loans VALUES (1, 'm1', 3), (2, 'm2', 0);
