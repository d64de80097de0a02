"""Writes the types of the macros from their signatures: python -m scripts.stub"""

from pathlib import Path

import jinja2
from jinja2 import nodes

ROOT = Path(__file__).parent.parent
STUB = ROOT / "sqlmine/queries/macros.pyi"
_START = '''"""Made from the macros in sql/ by `python -m scripts.stub`. Do not edit it."""

from sqlmine.queries.query import Query

class Macros:
    dialect: Dialect
    def __init__(self, engine: str) -> None: ...
'''


def stub() -> str:
    environment = jinja2.Environment(extensions=["jinja2.ext.loopcontrols"])
    shared, fragments = {}, {}
    for file in (ROOT / "sql/macros").rglob("*.sql"):
        if "dbt" not in file.relative_to(ROOT).parts:
            for macro in environment.parse(file.read_text()).find_all(nodes.Macro):
                engine, _, name = macro.name.rpartition("__")
                if engine:
                    fragments[name] = _method(name, macro.args, len(macro.defaults), "str")
                else:
                    # The dialect is passed for the caller.
                    given = [each for each in macro.args if each.name != "d"]
                    shared[name] = _method(name, given, len(macro.defaults), "Query")
    methods = ["".join(each[name] for name in sorted(each)) for each in (shared, fragments)]
    return _START + "\nclass Dialect:\n    threads: int\n".join(methods)


def _method(name: str, parameters: list[nodes.Name], defaults: int, returns: str) -> str:
    """Optional arguments go by keyword."""
    listed = [f"{each.name}: object" for each in parameters]
    if defaults:
        listed[-defaults:] = ["*", *(f"{each} = ..." for each in listed[-defaults:])]
    return f"    def {name}({', '.join(['self', *listed])}) -> {returns}: ...\n"


if __name__ == "__main__":
    STUB.write_text(stub())
