fruit: fig
count: 2
