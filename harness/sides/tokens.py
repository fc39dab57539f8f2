"""Fixed tokens in place of what is new in each execution, such as its folders."""

import os
import re
from abc import ABC, abstractmethod
from itertools import chain, pairwise

from harness.model import BLOCK_BYTES, Output
from harness.sides.outputs import new_output_file


class Tokens(ABC):
    """Puts fixed tokens in the text of outputs, in place of what holds one of `needles`."""

    def __init__(self, scratch: str, needles: list[bytes]) -> None:
        self._scratch = scratch
        self._needles = needles

    @abstractmethod
    def apply(self, content: bytes) -> bytes: ...

    def applied_to(self, output: Output) -> Output:
        if output.path is None:
            content = self.apply(output.read())
            same = content == output.read()
            return output if same else Output(content, field_names=output.field_names)
        if any(b"\0" in block for block in output.blocks()) or not self._may_be_in(output):
            return output
        with output.open() as lines, (path := new_output_file(self._scratch)).open("wb") as file:
            while block := b"".join(lines.readlines(BLOCK_BYTES)):
                file.write(self.apply(block))
        return Output.owning(path)

    def _may_be_in(self, output: Output) -> bool:
        pairs = (a + b for a, b in pairwise(chain([b""], output.blocks())))
        return any(needle in pair for pair in pairs for needle in self._needles)


class PathTokens(Tokens):
    """Replaces the paths that differ between executions by fixed tokens."""

    def __init__(self, scratch: str, cwd: str, root: str) -> None:
        places = {root: b"@harness-root@", cwd: b"@harness-cwd@"}
        self._tokens = {os.fsencode(path): token for path, token in places.items() if path != "/"}
        super().__init__(scratch, [os.fsencode(scratch), *self._tokens])
        folders = b"|".join(map(re.escape, sorted(self._tokens, key=len, reverse=True))) or b"(?!)"
        # Whole paths only: a cwd of /app must leave /application and example.invalid/app alone.
        self._pattern = re.compile(
            re.escape(os.fsencode(scratch))
            + rb"/(?:\d+/)?(?P<own>input|output|tmp)|(?<![\w.-])(?:"
            + folders
            + rb")(?![\w\x80-\xff-]|\.\w)"
        )

    def apply(self, content: bytes) -> bytes:
        if not any(needle in content for needle in self._needles) or b"\0" in content:
            return content
        return self._pattern.sub(self._token, content)

    def _token(self, found: re.Match[bytes]) -> bytes:
        return b"@harness-%s@" % found["own"] if found["own"] else self._tokens[found[0]]
