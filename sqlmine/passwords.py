"""Keeps passwords out of what sqlmine shows and stores."""

import re

# A password may hold any character, so in a URL it runs up to the last @.
_IN_AUTHORITY = re.compile(r"(?<=//)([^:/@]*):(.*)@", re.DOTALL)
_AS_PARAMETER = re.compile(
    r"[?&; ]?\b\w*(?:password|token|secret)\s*=\s*('(?:\\.|[^'])*'|[^&;\s]*)", re.IGNORECASE
)


def without_password(address: str) -> str:
    """A database address that can be shown, and that still connects given a password file."""
    has_query = "?" in address
    address = _IN_AUTHORITY.sub(r"\1@", _AS_PARAMETER.sub("", address))
    return address.replace("&", "?", 1) if has_query and "?" not in address else address


def scrubbed(message: str, address: str) -> str:
    """A message about `address`, without any piece of the passwords that it holds."""
    message = message.replace(address, without_password(address))
    passwords = [match[2] for match in _IN_AUTHORITY.finditer(address)]
    passwords += _AS_PARAMETER.findall(address)
    # A driver that splits a malformed URL elsewhere than we do quotes parts of the password.
    pieces = {piece for password in passwords for piece in re.split(r"[@/:?&=,#'\s]", password)}
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        message = re.sub(rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])", "***", message)
    return message
