fruit:   pear # ripe
count: 2
