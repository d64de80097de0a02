"""${NAME} in a project file: an environment variable, for the secrets in a database's address."""

import os
import re
from urllib.parse import quote

from sqlmine.project.document import Entry

_REFERENCE = re.compile(r"\$\$\{|\$\{(?:(?P<name>\w+)\})?|^\$(?=\w+$)")
_BEFORE_SECRET = re.compile(r"[\w+]+://([^:/@]*:|.*[?&;](password|token)=)")


def address(entry: Entry) -> str:
    """A database's address, with its variables filled in."""

    def fill(reference: re.Match[str]) -> str:
        name = reference["name"]
        if reference[0] == "$${":
            return "${"
        if not name:
            raise entry.place.error("Write an environment variable as ${NAME}.")
        if not os.environ.get(name):
            raise entry.place.error(f"The environment variable {name} is not set, or is empty.")
        is_secret = _BEFORE_SECRET.fullmatch(reference.string[: reference.start()])
        return quote(os.environ[name], safe="") if is_secret else os.environ[name]

    return _REFERENCE.sub(fill, entry.text())


def literal(entry: Entry) -> str:
    """Any other value. It is stored with the run and shown in errors, so it can hold no secret."""
    if re.search(r"(?<!\$)\$\{", entry.text()):
        raise entry.place.error(
            "Environment variables work only in db, site and work_in, as other values are stored"
            " with the result. For the text ${, write $${."
        )
    return entry.text().replace("$${", "${")
