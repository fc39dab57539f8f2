<a xmlns:m="urn:example:fruit"><m:b>x</m:b><m:b>pear</m:b></a>
