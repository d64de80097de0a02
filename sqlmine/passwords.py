"""Keeps passwords out of what sqlmine shows and stores."""

import re
from urllib.parse import unquote

_KEY = r"\w*(?:password|passwd|pwd|token|secret)"
# A password may hold any character, also one that a URL should have escaped. Each pattern matches
# what is cut from an address, and its group is the password.
_PASSWORDS = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        # user:password@, up to the last @ before any parameters. A port and parameters are none.
        r"://?[^:/\[]*(?P<cut>:(?!\d+(?:/[^@?]*)?[?;]\w+=)(?P<password>.*?))"
        r"@(?=[^@]*\Z|[^@?]*/[^@?]*\?\w+=)",
        # user:password, with the host forgotten
        r"//[^:/@\[]*(?P<cut>:(?!\d*(?:[/?;,]|\Z))(?P<password>[^@]*))\Z",
        # ?password=…, up to the next parameter
        rf"(?P<cut>[?&]{_KEY}=(?P<password>.*?))(?=&\w+=|\Z)",
        rf"(?P<cut>;{_KEY}=(?P<password>.*?))(?=;\w+=|\Z)",
        # host=… password=…
        rf"(?P<cut>(?:\A|\s){_KEY}\s*=\s*(?P<password>'(?:\\.|[^'])*'\S*|.*?(?=\s+\w+\s*=|\Z)))",
    )
]


def without_password(address: str) -> str:
    """A database address that can be shown, and that still connects given a password file."""
    cut = {place for match in _matches(address) for place in range(*match.span("cut"))}
    shown = "".join(character for place, character in enumerate(address) if place not in cut)
    return shown.replace("&", "?", 1) if "?" in address and "?" not in shown else shown


def scrubbed(message: str, address: str) -> str:
    """A message about `address`, without any piece of the passwords that it holds."""
    # A driver that splits a malformed URL elsewhere than we do quotes parts of the password.
    pieces = {piece for match in _matches(address) for piece in _pieces(match["password"])}
    parts = message.split(address) if pieces else [message]
    for piece in sorted(pieces, key=len, reverse=True):
        alone = re.compile(rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])", re.IGNORECASE)
        parts = [alone.sub("***", part) for part in parts]
    return without_password(address).join(parts)


def _matches(address: str) -> list[re.Match[str]]:
    return [match for pattern in _PASSWORDS for match in pattern.finditer(address)]


def _pieces(password: str) -> list[str]:
    """A password cut wherever a parser might cut it, as written and as decoded."""
    return re.findall(r"""[^@/:?&=,#'"\s.;\\\[\]]+""", f"{password} {unquote(password)}")
