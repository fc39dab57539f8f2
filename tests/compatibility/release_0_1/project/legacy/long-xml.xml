<list><first/></list>
