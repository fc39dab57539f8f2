"""What an editor says of each key of the two TOML files."""

_VERSION = "The version of this file's format, which is 1."
_KWARGS = 'Keyword arguments of {}: a table, "{{json}}" or "{{json.field}}".'
_CLASS = (
    "A named tolerance: derived is 1e-6, heuristic 0.02 and regression 0.05. "
    "A constraint is exact and hard."
)

PROJECT = {
    "version": _VERSION,
    "seed": "The seed that both sides get.",
    "strict": "Whether a doubt fails the run, and suites observe all that a side does.",
    "legacy": "Defaults for the legacy side of every suite.",
    "rewrite": "Defaults for the rewrite in every suite.",
    "suite": "The suites, by name. Each runs two sides on one corpus.",
}
SUITE = {
    "legacy": "The program whose behaviour must be kept.",
    "rewrite": "The program that must behave like legacy.",
    "phase": "A number or a text by which --phase selects several suites at once.",
    "corpus": "The folders or .jsonl files that hold the cases.",
    "cases": "A glob for the files or folders of the corpus that are cases.",
    "args": 'Positional arguments of both sides\' functions, such as ["{json}"].',
    "kwargs": _KWARGS.format("both sides' functions"),
    "result": "The output name for what a side prints or returns. With false it is not compared.",
    "outputs": "Globs of the outputs that must exist.",
    "pairs": "By legacy's name for an output, the name that the rewrite writes it under.",
    "in_place": "Whether the sides update a copy of their input, which is then compared.",
    "ok_codes": "The exit codes that mean success.",
    "rejects": "The exit codes and exceptions that mean that a side refused its input.",
    "residue": "Whether the rewrite's numbers may vary between runs, within their tolerance.",
    "baseline": "What the rewrite is compared with: legacy as it runs now, its snapshots, "
    "or the contracts in the corpus.",
    "parity": "What must be the same on both sides: python, platform, packages.NAME, probes.NAME.",
    "requires": "Programs or paths without which the suite cannot run.",
    "fixtures": "The files or folders that hold frozen cloud responses.",
    "network": "Whether the real network is blocked while fixtures are replayed.",
    "timeout": "The seconds that one execution may take.",
    "isolation": "Whether each case gets a process of its own, or cases share a worker.",
    "no_doubt": "By the name of a doubt, the reason why it is meant.",
    "observe": 'What else is compared, such as stderr. "all" is everything that applies.',
    "setup": "A command that runs before each execution of either side.",
    "teardown": "A command that runs after each execution of either side.",
    "serial": "Whether only one execution at a time may run.",
    "min_coverage": "The percentage of legacy's code that the cases must reach.",
    "max_slowdown": "Fails a rewrite that takes more than this many times legacy's processor time.",
    "database": "A new database for each execution, whose tables are compared.",
}
SIDE = {
    "command": "A program and its arguments. It is not given to a shell.",
    "function": 'A Python function, as "module:name" or "module:Class().method".',
    "service": "An HTTP server, which is sent each case's requests.",
    "interpreter": "The Python that imports the function, and that {python} names.",
    "args": "Positional arguments of this side's function, in place of the suite's.",
    "kwargs": _KWARGS.format("this side's function"),
    "stdin": 'The text on a command\'s standard input, such as "{text}".',
    "cwd": "The folder in which the side runs.",
    "env": "Environment variables that the side gets.",
    "pythonpath": "Folders to add to Python's module path.",
    "ref": "A git revision in which the side runs.",
    "adapters": "Files of the work tree that are added to the export of `ref`.",
    "sources": "Globs of the side's code, beyond what its command names or its function loads.",
    "probes": "By name, commands that print something about the side's environment, for `parity`.",
    "build": "A command that runs once in each run, before the side's first case.",
    "setup": "A command that runs before each execution of this side.",
    "teardown": "A command that runs after each execution of this side.",
    "database": "This side's own `url` or `seed`, in place of the suite's.",
}
SERVICE = {
    "command": "The command that starts the server on {port}.",
    "ready": 'A path that answers with 2xx once the server is ready, such as "/health".',
    "reset": 'A request that clears the server before each case, such as "POST /test/reset".',
    "url": 'A server that is already running, as "http://host:port".',
    "writes": "Whether requests that may change the server at `url` are sent.",
}
DATABASE = {
    "url": '"sqlite", a PostgreSQL URL, or "$NAME" for a variable that holds one of them.',
    "seed": "The files that fill the database before each execution.",
}

TOLERANCES = {
    "version": _VERSION,
    "rule": "Rules say which differences are acceptable, and how outputs are read.",
    "check": "Checks say what must hold of the rewrite's outputs, whatever legacy does.",
}
_SCOPE = {
    "suite": "Only the suites whose name matches one of these globs.",
    "output": "Only the outputs whose whole name matches one of these globs.",
    "table": "Only the sheets or database tables that match one of these globs.",
    "path": "Places in JSON, YAML or TOML, such as `cer` or `$.rows[*].cer`.",
    "column": "Columns of a table, by name or by a glob.",
    "select": "Elements of HTML, SVG or XML, by a CSS selector.",
    "why": "The reason for this entry. A rule that frees anything needs one.",
}
RULE = _SCOPE | {
    "epsilon": "How far a number may move. For a timestamp it is in seconds.",
    "relative": "How far a number may move, as a share of legacy's value.",
    "noise": "Lets a number move as far as `harness calibrate` saw legacy's own runs move.",
    "numbers": "Applies the tolerance to numbers inside a text.",
    "max_cer": "The share of a text's characters that may differ.",
    "max_wer": "The share of a text's words that may differ.",
    "class": _CLASS,
    "compare": "How the values at this place are compared.",
    "key": "The fields or columns by which records are paired, in any order.",
    "duplicates": "Whether it counts how often an item occurs in a set.",
    "priority": 'Under compare = "facts", the field whose order the records must keep.',
    "members": 'Under compare = "partition", the field that lists a cluster\'s members.',
    "noise_label": 'Under compare = "partition", the label of items that are in no cluster.',
    "allow": "Lets the rewrite add keys, columns or attributes.",
    "mask": "Regular expressions for the parts of a text that are hidden on both sides.",
    "same": "Groups of spellings that mean the same value.",
    "null_is_absent": "Takes a key whose value is null for a key that is missing.",
    "ignore_case": "Takes texts that differ only in letter case for the same.",
    "trim": "Takes texts that differ only in the whitespace at their ends for the same.",
    "timezone": 'Under compare = "timestamp", the zone of a time that has no offset.',
    "renamed": "By legacy's name for a key or column, the rewrite's name for it.",
    "ids": "Regular expressions for ids inside a text, which may change if all references agree.",
    "namespace": "Keeps these ids apart from those of other namespaces.",
    "attributes": "Globs of the only attributes of HTML, SVG or XML that are compared.",
    "embedded_json": "By a name for each JSON value in a script, the text just before that value.",
    "ordered": "Whether the order of rows or lines counts.",
    "skip_rows": "The number of title lines above a table.",
    "issue": "Makes the rule temporary: it holds while this issue's exception is open.",
    "hard": "Forbids exceptions at this place.",
    "identical": "Demands the very same bytes.",
    "whitespace": "Makes all whitespace count in HTML, SVG or XML.",
    "format": "The format in which the output is read, whatever its suffix. A plugin may add one.",
    "encoding": "The text encoding of the output, or a table with one for each side.",
    "delimiter": "The character between the cells of a CSV file.",
    "decimal": "The decimal mark of the numbers in a table of text.",
    "header": "Whether a table's first row names its columns.",
    "quoting": "How quotation marks in a CSV file are read.",
    "ordered_columns": "Whether the order of a table's columns counts.",
    "formulas": "Compares only a workbook's formulas, or only their results.",
    "widths": "By the name of each field of a fixed-width record, its width.",
    "max_pixels": "The number of an image's pixels that may differ.",
}
PRIORITY = {
    "field": "The field that holds each record's priority.",
    "order": 'The priorities from first to last, or "ascending" or "descending".',
}
ENCODINGS = {
    "legacy": "The text encoding of legacy's output.",
    "rewrite": "The text encoding of the rewrite's output.",
}
CHECK = _SCOPE | {
    "case": "Only the cases whose id matches one of these globs.",
    "min": "The value must be at least this number.",
    "max": "The value must be at most this number.",
    "equals": "The value must equal this one.",
    "one_of": "The value must equal one of these.",
    "empty": "Whether the value must be an empty array, object or text, or must not.",
    "greater_than": "The value must be above the nearest one at this path, column or selector.",
    "rejected": "Whether the rewrite must refuse the case, or must not.",
    "epsilon": "How far a number may be from `equals` or `one_of`.",
    "relative": "How far a number may be from `equals` or `one_of`, as a share of that value.",
    "class": _CLASS,
    "hard": "Forbids exceptions to this check.",
}
