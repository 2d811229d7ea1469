"""Requests to `js/driver.js`, as JSON with tags for bytes and for the numbers that JSON lacks."""

import base64
import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

Send: TypeAlias = Callable[[str], str]


class JudgeError(Exception):
    """Scratch refused a file, or JavaScript threw."""


class Connection:
    """To a JavaScript engine that runs the driver."""

    def __init__(self, send: Send) -> None:
        self.send = send

    def request(self, command: str, **arguments: object) -> Any:
        """Run a command. Every number in the answer is a float, as in JavaScript."""
        text = self.send(json.dumps({"command": command, "arguments": _tagged(arguments)}))
        answer = json.loads(text, parse_int=float, object_hook=_untagged)
        if "error" in answer:
            raise JudgeError(answer["error"])
        return answer.get("result")


def _tagged(value: object) -> object:
    match value:
        case float() if not math.isfinite(value):
            return {"$number": json.dumps(value)}
        case bytes():
            return {"$bytes": base64.b64encode(value).decode()}
        case Mapping():
            return {key: _tagged(item) for key, item in value.items()}
        case Iterable() if not isinstance(value, str):
            return [_tagged(item) for item in value]
    return value


def _untagged(entry: dict[str, Any]) -> object:
    if "$number" in entry:
        return float(entry["$number"])
    return base64.b64decode(entry["$bytes"]) if "$bytes" in entry else entry
