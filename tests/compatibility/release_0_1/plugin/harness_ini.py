"""A comparator for INI files: comments, layout and the order of settings are free."""

import configparser

from harness.compare import Context

Settings = dict[str, dict[str, str]]


class Ini:
    def read(self, content: bytes, context: Context) -> Settings:
        # No section is the default one, so `[DEFAULT]` is compared like any other.
        parser = configparser.ConfigParser(interpolation=None, default_section="")
        parser.optionxform = str  # Names keep their case.
        try:
            parser.read_string(context.decode(content), source=context.output)
        except configparser.Error as error:
            raise ValueError(f"not an INI file: {' '.join(str(error).split())}") from None
        return {name: dict(parser[name]) for name in parser.sections()}

    def compare(self, legacy: Settings, rewrite: Settings, context: Context) -> None:
        context.compare_data(legacy, rewrite)
