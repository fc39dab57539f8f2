<a xmlns:n="urn:example:fruit"><n:b>x</n:b><n:b>fig</n:b></a>
