<run><time>1.5</time></run>
