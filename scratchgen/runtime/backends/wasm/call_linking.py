"""How one module calls a Python function: compiled in place, compiled apart, or in Python."""

from collections.abc import Callable
from typing import Any, NamedTuple

from scratchgen.runtime import operation_rules
from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.binary import F64, Module, i32, load, op, store
from scratchgen.runtime.backends.wasm.host_calls import HostFunction
from scratchgen.runtime.backends.wasm.intrinsics import Intrinsic
from scratchgen.runtime.backends.wasm.python_subset import (
    Callee,
    Signature,
    Translator,
    is_small,
    signature_of,
    wasm_type,
)
from scratchgen.runtime.backends.wasm.support import heap, lists, numbers, shortcuts, texts
from scratchgen.runtime.vm import elementary

Function = Callable[..., Any]

_SUPPORT = (heap, lists, numbers, shortcuts, texts)
_COMPILED = {module.__name__ for module in (*_SUPPORT, operation_rules, elementary)}
_STAND_INS: dict[str, Function] = {
    name: value
    for module in _SUPPORT
    for name, value in vars(module).items()
    if getattr(value, "__module__", None) == module.__name__
    or name in getattr(module, "__all__", ())
}


class HostCall(NamedTuple):
    what: object  # a function or a `HostFunction`; the printer adds `Primitive`s and `Plan`s
    signature: Signature


class Library:
    def __init__(
        self, module: Module, host_calls: list[HostCall], text_at: Callable[[str], int]
    ) -> None:
        self.text_at = text_at
        self._module, self._host_calls = module, host_calls
        self._callees: dict[tuple[object, int | None], Callee] = {}

    def rule(self, function: Function, first_local: int | None) -> Callee:
        """As a rule means it: by its stand-in from `support`, if it has one."""
        if isinstance(function, Intrinsic | HostFunction):
            return self.callee(function, first_local)
        stand_in = _STAND_INS.get(function.__name__, function)
        if function.__name__.startswith("_") or stand_in is function:
            return self.callee(function, first_local)
        return Callee(self.callee(stand_in, first_local).code, signature_of(function))

    def named(self, name: str, first_local: int | None) -> Callee:
        return self.callee(_STAND_INS[name], first_local)

    def callee(self, function: Function, first_local: int | None) -> Callee:
        """In place if it is small and is given locals to use, from `first_local` on."""
        if isinstance(function, Intrinsic):
            return Callee(function.code, Signature(function.parameters, function.result))
        if isinstance(function, HostFunction):
            return self.host(function, Signature(function.parameters, "None"))
        if function.__module__ not in _COMPILED:
            return self.host(function, signature_of(function))
        key = function, first_local if is_small(function) else None
        if key not in self._callees:
            code = Translator(function, self, key[1] or 0).code()
            signature = signature_of(function)
            if key[1] is None:
                taken = (op("local.get", n) for n in range(len(signature.parameters)))
                code = self._define(signature, b"".join(taken) + code)
            self._callees[key] = Callee(code, signature)
        return self._callees[key]

    def host(self, what: object, signature: Signature) -> Callee:
        if (key := (what, None)) not in self._callees:
            code = store(layout.REQUEST, i32(len(self._host_calls)), "i32")
            self._host_calls.append(HostCall(what, signature))
            for n, type_ in enumerate(signature.parameters):
                code += store(layout.OPERANDS + 8 * n, op("local.get", n), _prefix(type_))
            code += op("call", Module.HOST)
            if signature.result != "None":
                code += load(layout.OPERANDS, _prefix(signature.result))
            self._callees[key] = Callee(self._define(signature, code), signature)
        return self._callees[key]

    def _define(self, signature: Signature, code: bytes) -> bytes:
        results = [] if signature.result == "None" else [wasm_type(signature.result)]
        index = self._module.declare([*map(wasm_type, signature.parameters)], results)
        self._module.define(index, code)
        return op("call", index)


def needs_python(function: Function) -> bool:
    """Whether a rule always leaves WebAssembly."""
    return function in (
        operation_rules.tangent,
        operation_rules.arcsine,
        operation_rules.arccosine,
    ) or not (function.__module__ in _COMPILED or function.__name__ in _STAND_INS)


def _prefix(type_: str) -> str:
    return "f64" if wasm_type(type_) == F64 else "i32"
