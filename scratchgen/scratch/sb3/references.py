"""How project.json refers to a variable, a list or a message."""

from typing import TypeAlias

from scratchgen.scratch.tree import List, Message, Variable

Named: TypeAlias = type[Variable] | type[List] | type[Message]

# The table of a target that holds it.
TABLES: dict[Named, str] = {Variable: "variables", List: "lists", Message: "broadcasts"}
# The number that tags it in an input.
CODES: dict[Named, int] = {Message: 11, Variable: 12, List: 13}
BY_CODE = {code: kind for kind, code in CODES.items()}
# The fields that name one.
BY_FIELD: dict[str, Named] = {"VARIABLE": Variable, "LIST": List, "BROADCAST_OPTION": Message}
