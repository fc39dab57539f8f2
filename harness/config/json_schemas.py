"""JSON Schemas of the two TOML files, with which editors complete and check them.

They are made from the types that the files are read into. A schema knows keys and types, and
leaves it to the harness to say whether they make sense together.
"""

import json
from collections.abc import Mapping
from typing import Any, Literal

from msgspec import NODEFAULT, Struct, inspect, structs

from harness.config import descriptions
from harness.config.database import Database
from harness.config.service import Service
from harness.config.settings import ProjectFile, Side, Suite
from harness.config.tolerances import TolerancesFile
from harness.formats import every_format
from harness.model import OBSERVABLES, Doubt
from harness.rules import CORE_OPTIONS, Check, Encodings, Priority, Rule
from harness.system.plugins import DRIVER_PLUGINS, plugin_names

SettingsFile = Literal["harness", "tolerances"]
Schema = dict[str, Any]

# The newest draft that the TOML editors all read.
_DRAFT = "http://json-schema.org/draft-07/schema#"
_DESCRIPTIONS: dict[type, Mapping[str, str]] = {
    ProjectFile: descriptions.PROJECT,
    Suite: descriptions.SUITE,
    Side: descriptions.SIDE,
    Service: descriptions.SERVICE,
    Database: descriptions.DATABASE,
    TolerancesFile: descriptions.TOLERANCES,
    Rule: descriptions.RULE,
    Priority: descriptions.PRIORITY,
    Encodings: descriptions.ENCODINGS,
    Check: descriptions.CHECK,
}
_NOT_WRITTEN = {(Suite, "name"), (Side, "plugin"), (Rule, "options")}
_NOT_WRITTEN |= {(Rule, "origin"), (Check, "origin")}
"""Fields that the harness fills in itself."""
_PLAIN_TYPES = {
    inspect.BoolType: "boolean",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.DecimalType: "number",
    inspect.StrType: "string",
}
_LIMITS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "min_length": "minLength",
}
# In this draft, a description beside a `$ref` would be ignored.
_SIDE = {"allOf": [{"$ref": "#/definitions/side"}]}


def json_schema(file: SettingsFile, *, with_plugins: bool = True) -> str:
    """The schema's text. `with_plugins` adds the keys of the plugins that are installed."""
    body = _project(with_plugins) if file == "harness" else _tolerances(with_plugins)
    body["properties"]["version"]["enum"] = [1]
    return json.dumps({"$schema": _DRAFT, "title": f"{file}.toml", **body}, indent=2) + "\n"


def _project(with_plugins: bool) -> Schema:
    side = _table(Side)
    for kind in plugin_names(DRIVER_PLUGINS) if with_plugins else ():
        side["properties"].setdefault(kind, {"description": "A kind of side that a plugin adds."})
    sides = {"legacy": _SIDE, "rewrite": _SIDE}
    observable = {"enum": ["all", *OBSERVABLES]}
    suite = _table(
        Suite,
        **sides,
        observe={"anyOf": [_list_of(observable), observable]},
        no_doubt=_closed({str(doubt): {"type": "string"} for doubt in Doubt}),
    )
    del suite["required"]  # A side may come from the file's defaults.
    suites = {"type": "object", "additionalProperties": suite}
    return {**_table(ProjectFile, **sides, suite=suites), "definitions": {"side": side}}


def _tolerances(with_plugins: bool) -> Schema:
    formats = every_format(with_plugins=with_plugins)
    rule = _table(Rule)
    for option in (
        *CORE_OPTIONS,
        *(option for each in formats.values() for option in each.options),
    ):
        told = descriptions.RULE.get(option.name, "An option that a plugin's format adds.")
        rule["properties"][option.name] = {"description": told, **_of_key(option.type)}
    rule["properties"]["format"]["examples"] = list(formats)
    # Were a lone `[rule]` allowed too, an editor would mark all rules for the fault of one key.
    return _table(TolerancesFile, rule=_list_of(rule), check=_list_of(_table(Check)))


def _table(shape: type[Struct], **special: Schema) -> Schema:
    """`special` has the schemas of the keys whose types tell too little."""
    fields = [field for field in structs.fields(shape) if (shape, field.name) not in _NOT_WRITTEN]
    properties = {}
    for field in fields:
        key = field.encode_name
        described = {"description": told} if (told := _DESCRIPTIONS.get(shape, {}).get(key)) else {}
        properties[key] = described | (special.get(key) or _of_key(field.type)) | _default(field)
    required = [field.encode_name for field in fields if field.required]
    return _closed(properties) | ({"required": required} if required else {})


def _default(field: structs.FieldInfo) -> Schema:
    is_plain = field.default is not NODEFAULT and isinstance(field.default, str | int)
    return {"default": field.default} if is_plain and field.default != "" else {}


def _closed(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _of_key(annotation: Any) -> Schema:
    """As in `schema.validate`, one value stands for a list of one."""
    kinds = _alternatives(inspect.type_info(annotation))
    if not any(isinstance(kind, inspect.StrType) for kind in kinds):
        items = [kind.item_type for kind in kinds if isinstance(kind, inspect.VarTupleType)]
        kinds += [item for item in items if not isinstance(item, inspect.VarTupleType)]
    return _any_of(kinds)


def _alternatives(kind: inspect.Type) -> list[inspect.Type]:
    """TOML has no null: a key that may be `None` is left out instead."""
    kinds = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    return [each for each in kinds if not isinstance(each, inspect.NoneType)]


def _any_of(kinds: list[inspect.Type]) -> Schema:
    schemas = list(map(_of_value, kinds))
    return schemas[0] if len(schemas) == 1 else {"anyOf": schemas}


def _of_value(kind: inspect.Type) -> Schema:
    match kind:
        case inspect.UnionType():
            return _any_of(_alternatives(kind))
        case inspect.Metadata():
            return _of_value(kind.type)
        case inspect.LiteralType():
            return {"enum": list(kind.values)}
        case inspect.CollectionType():
            return _list_of(_of_value(kind.item_type))
        case inspect.DictType():
            return {"type": "object", "additionalProperties": _of_value(kind.value_type)}
        case inspect.StructType():
            return _table(kind.cls)
    if type(kind) not in _PLAIN_TYPES:
        return {}  # `Any`, or a plugin's rare type, which the harness checks as it reads the file.
    limits = {word: getattr(kind, name, None) for name, word in _LIMITS.items()}
    given = {word: limit for word, limit in limits.items() if limit is not None}
    return {"type": _PLAIN_TYPES[type(kind)], **given}
