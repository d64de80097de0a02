"""Keeps passwords out of what sqlmine shows and stores."""

import re
from urllib.parse import unquote

MASK = "***"

_KEY = r"(?:[\w-]*(?:password|passwd|pwd|token|secret|secret_access_key|signature)|sig)"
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
# Where SQL can hold an address. Outside these, `password = …` compares a column.
_QUOTED = re.compile(
    r"""(?<=\b[eE])'(?P<escaped>(?:\\.|''|[^'\\])*)'|'(?P<string>(?:''|[^'])*)'"""
    r"""|"(?P<name>[^"]*)"|(?<!\w)\$(\w*)\$(?P<dollars>.*?)\$\4\$"""
    r"|--(?P<remark>[^\n]*)|/\*(?P<remarks>.*?)\*/",
    re.DOTALL,
)
# A token is a secret only in an address, and a pattern such as '%?password=1%' is no address.
_ADDRESS = re.compile(r"(?!%)(\w+:|.*(://|(password|passwd|pwd)\s*=))", re.IGNORECASE | re.DOTALL)
_PLACEHOLDER = re.compile(r"(%[sL]?|\{\})?")  # of LIKE or format()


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
        parts = [alone.sub(MASK, part) for part in parts]
    return without_password(address).join(parts)


def masked(sql: str) -> str:
    """SQL that can be shown and stored, with a mask for each password in its quoted texts."""

    def mask(quoted: re.Match[str]) -> str:
        address, spans = _address(quoted)
        if not spans:
            return quoted[0]
        hidden = {place for span in spans for place in range(*span)}
        shown = "".join(
            character if place not in hidden else "" if place - 1 in hidden else MASK
            for place, character in enumerate(address)
        )
        start, end = quoted.span(str(quoted.lastgroup))
        shown = shown.replace("'", "''") if quoted[0][0] == "'" else shown
        return sql[quoted.start() : start] + shown + sql[end : quoted.end()]

    return _QUOTED.sub(mask, sql)


def is_masked(sql: str) -> bool:
    """Whether SQL has the mask for a password outside its comments, and so cannot connect."""
    found = (_address(each) for each in _QUOTED.finditer(sql) if each[0][0] not in "-/")
    return any(address[start:end] == MASK for address, spans in found for start, end in spans)


def scrubbed_of_sql(message: str, sql: str) -> str:
    """A message about `sql`, without any piece of the passwords in its quoted texts."""
    for address, spans in map(_address, _QUOTED.finditer(sql)):
        message = scrubbed(message, address) if spans else message
    return message


def _address(quoted: re.Match[str]) -> tuple[str, list[tuple[int, int]]]:
    """A quoted text, and the spans of its passwords."""
    text = quoted[str(quoted.lastgroup)]
    text = text.replace("\\'", "''") if quoted["escaped"] else text
    text = text.replace("''", "'") if quoted[0][0] == "'" else text
    matches = _matches(text) if _ADDRESS.match(text) else []
    real = (match for match in matches if not _PLACEHOLDER.fullmatch(match["password"]))
    return text, [match.span("password") for match in real]


def _matches(address: str) -> list[re.Match[str]]:
    return [match for pattern in _PASSWORDS for match in pattern.finditer(address)]


def _pieces(password: str) -> list[str]:
    """A password cut wherever a parser might cut it, as written and as decoded."""
    return re.findall(r"""[^@/:?&=,#'"\s.;\\\[\]]+""", f"{password} {unquote(password)}")
