fruit: pear
count: 2
