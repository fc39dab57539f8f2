"""INI files: comments, layout and the order of settings are free."""

import configparser

from harness.compare import Context, DataFormat

Settings = dict[str, dict[str, str]]


class Ini(DataFormat):
    suffixes = (".ini",)

    def load(self, text: str, context: Context) -> Settings:
        # No section is the default one, so `[DEFAULT]` is compared like any other.
        parser = configparser.ConfigParser(interpolation=None, default_section="")
        parser.optionxform = str  # Names keep their case.
        try:
            parser.read_string(text, source=context.output)
        except configparser.Error as error:
            raise ValueError(f"not an INI file: {' '.join(str(error).split())}") from None
        return {name: dict(parser[name]) for name in parser.sections()}

    def dump(self, data: Settings) -> str:
        lines = []
        for section, settings in data.items():
            lines += [f"[{section}]", *(f"{name} = {value}" for name, value in settings.items())]
        return "".join(line.replace("\n", "\n  ") + "\n" for line in lines)
