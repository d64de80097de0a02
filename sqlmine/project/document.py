"""YAML read as it was written: every value is text, and every key knows its line.

A loader would turn the item 007 into 7 and the item no into False, and keep only the last of two
equal keys. Here each option's own parser reads the text, as on the command line.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from sqlmine.errors import InputError
from sqlmine.passwords import without_password

_QUOTES = "Put quotes around a value that holds ': ' or starts with one of * { [ ! & % @ #."
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass(frozen=True)
class Place:
    """Where in a project file something stands."""

    file: Path
    line: int | None = None
    model: str | None = None
    key: str | None = None

    def tell(self, message: str) -> str:
        parts = [
            str(self.file),
            self.line and f"line {self.line}",
            self.model and f'model "{self.model}"',
            self.key and f'key "{without_password(self.key)}"',
        ]
        return f"{', '.join(part for part in parts if part)}: {message}"

    def error(self, message: str) -> InputError:
        return InputError(self.tell(message))


@dataclass(frozen=True)
class Entry:
    """A value in the file."""

    node: yaml.Node
    place: Place

    def members(self) -> list["Entry"]:
        """The values of a list. Any other value is a list of one."""
        nodes = self.node.value if self.is_list else [self.node]
        return [Entry(node, replace(self.place, line=node.start_mark.line + 1)) for node in nodes]

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    def pairs(self) -> list[tuple[str, "Entry"]]:
        if not isinstance(self.node, yaml.MappingNode):
            raise self.place.error('Expected lines of "key: value". Check the indentation.')
        pairs = []
        for key, value in self.node.value:
            place = replace(self.place, line=key.start_mark.line + 1, key=None)
            name = Entry(key, place).text()
            pairs.append((name, Entry(value, replace(place, key=name))))
        return pairs

    def mapping(self, merging: tuple[yaml.Node, ...] = ()) -> dict[str, "Entry"]:
        """The values by key, with those that `<<: *anchor` brings in."""
        if self.node in merging:
            raise self.place.error("An anchor cannot be merged into itself.")
        entries: dict[str, Entry] = {}
        for key, entry in self.pairs():
            if key in entries:
                raise entry.place.error(f"It is on line {entries[key].place.line} too. Keep one.")
            entries[key] = entry
        if merge := entries.pop("<<", None):
            for other in merge.members():
                entries = other.mapping((*merging, self.node)) | entries
        return entries

    def text(self) -> str:
        node = self.node
        if not isinstance(node, yaml.ScalarNode) or node.tag != yaml.BaseLoader.DEFAULT_SCALAR_TAG:
            raise self.place.error(f"Expected one plain value. {_QUOTES}")
        if not node.style and node.value in _NULLS:
            raise self.place.error(
                f"It has no value. Give one or remove it. For the text null, use quotes. {_QUOTES}"
            )
        return str(node.value)

    def flag(self) -> bool | str:
        """True or false in any of YAML's spellings. Other text is left for the option to refuse."""
        return yaml.SafeLoader.bool_values.get(self.text().lower(), self.text())


def read_document(file: Path) -> Entry:
    try:
        node = yaml.compose(file.read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise InputError(
            f"Cannot read {file}: {error.strerror}. Name a project file, with `db` and `models`."
        ) from None
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else None
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise Place(file, line).error(
            f"This is not valid YAML: {problem}. Use plain spaces, not tabs or no-break spaces."
            f" {_QUOTES}"
        ) from None
    except yaml.YAMLError:
        raise Place(file).error("This is not plain text in UTF-8. Save it as such.") from None
    if node is None:
        raise Place(file).error("The file is empty. It needs a list of `models`.")
    return Entry(node, Place(file))
