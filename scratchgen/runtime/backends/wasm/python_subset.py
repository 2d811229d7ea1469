"""A function in a small, typed part of Python, as instructions.

It knows `if`, `while`, `for` over a `range`, assignments, `return`, calls and operators. The types
are `int`, `bool`, `float`, `Value`, `str` and `Items`. A parameter named `world` is left out.
"""

import ast
import inspect
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Protocol

from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.binary import F64, I32, NO_RESULT, Module, f64, i32, op, when
from scratchgen.runtime.backends.wasm.intrinsics import BOXING, UNBOXING

_SMALL = 100  # nodes of Python's tree
_OPERATORS: dict[type, tuple[str, str]] = {
    ast.Add: ("add", "add"), ast.Sub: ("sub", "sub"), ast.Mult: ("mul", "mul"),
    ast.Div: ("", "div"), ast.FloorDiv: ("div_u", ""), ast.BitAnd: ("and", ""),
    ast.BitOr: ("or", ""), ast.RShift: ("shr_s", ""),
    ast.Eq: ("eq", "eq"), ast.NotEq: ("ne", "ne"), ast.Lt: ("lt_s", "lt"), ast.Gt: ("gt_s", "gt"),
    ast.LtE: ("le_s", "le"), ast.GtE: ("ge_s", "ge"),
}  # fmt: skip
_BUILTINS = {
    "abs": (op("f64.abs"), "float"),
    "int": (op("i32.trunc_sat_f64_s"), "int"),
    "float": (op("f64.convert_i32_s"), "float"),
}
_CONVERSIONS = {
    ("str", "Value"): BOXING,
    ("str", "float"): BOXING,
    ("bool", "Value"): i32(layout.HEADER_SIZE) + op("i32.mul") + i32(layout.FALSE) + op("i32.add")
    + BOXING,
    ("Value", "str"): UNBOXING,
    ("Value", "bool"): UNBOXING + i32(layout.TRUE) + op("i32.eq"),
}  # fmt: skip


class Signature(NamedTuple):
    parameters: tuple[str, ...]
    result: str


class Code(NamedTuple):
    """Instructions that leave one value on the stack."""

    code: bytes
    type: str

    def converted(self, type_: str) -> bytes:
        if conversion := _CONVERSIONS.get((self.type, type_)):
            return self.code + conversion
        assert wasm_type(self.type) == wasm_type(type_), (self.type, type_)
        return self.code


class Callee(NamedTuple):
    """Instructions that take the arguments from the stack."""

    code: bytes
    signature: Signature

    def __call__(self, *arguments: Code) -> Code:
        types, result = self.signature
        given = [each.converted(type_) for each, type_ in zip(arguments, types, strict=True)]
        return Code(b"".join(given) + self.code, result)


class Callees(Protocol):
    text_at: Callable[[str], int]

    def rule(self, function: Callable[..., Any], first_local: int) -> Callee: ...
    def named(self, name: str, first_local: int) -> Callee: ...
    def callee(self, function: Callable[..., Any], first_local: int | None) -> Callee: ...


def wasm_type(type_: str) -> bytes:
    return F64 if type_ in ("float", "Value") else I32


@cache
def signature_of(function: Callable[..., Any]) -> Signature:
    definition = _definition(function)
    taken = (each.annotation for each in definition.args.args if each.arg != "world")
    *parameters, result = (ast.unparse(each) for each in (*taken, definition.returns) if each)
    return Signature(tuple(parameters), result)


@cache
def is_small(function: Callable[..., Any]) -> bool:
    found = [node for line in _definition(function).body for node in ast.walk(line)]
    is_private = function.__name__.startswith("_") and len(found) > _SMALL / 3
    has_loop = any(isinstance(node, ast.While | ast.For) for node in found)
    return len(found) <= _SMALL and not (has_loop or is_private)


def _definition(function: Callable[..., Any]) -> ast.FunctionDef:
    return _definitions(function.__module__)[function.__name__]


@cache
def _definitions(module: str) -> dict[str, ast.FunctionDef]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}


class Translator:
    def __init__(self, function: Callable[..., Any], callees: Callees, first_local: int) -> None:
        self._function, self._callees = function, callees
        self._signature = signature_of(function)
        self._locals: dict[str, tuple[int, str]] = {}
        self._next_local = first_local

    def code(self) -> bytes:
        """It takes its arguments from the stack, and leaves its result there."""
        definition, (types, result) = _definition(self._function), self._signature
        names = [each.arg for each in definition.args.args if each.arg != "world"]
        taking = [
            self._set(name, Code(b"", type_)) for name, type_ in zip(names, types, strict=True)
        ]
        *earlier, last = definition.body
        if any(isinstance(node, ast.Return) for line in earlier for node in ast.walk(line)) or (
            not isinstance(last, ast.Return)
        ):
            body = self._lines(definition.body, 0)
            start = NO_RESULT if result == "None" else wasm_type(result)
            body = op("block") + start + body + op("end" if result == "None" else "unreachable end")
        else:
            assert last.value
            body = self._lines(earlier, 0) + self._value(last.value).converted(result)
        return b"".join(reversed(taking)) + body

    def _lines(self, lines: list[ast.stmt], depth: int) -> bytes:
        """`depth` is the number of labels between them and the function's own."""
        return b"".join([self._line(line, depth) for line in lines])

    def _line(self, line: ast.stmt, depth: int) -> bytes:
        match line:
            case ast.Expr(ast.Constant()):
                return b""
            case ast.Expr(call):
                return self._value(call).code
            case ast.Return(ast.expr() as value):
                return self._value(value).converted(self._signature.result) + op("br", depth)
            case ast.Assign([ast.Name(name)], value):
                return self._set(name, self._value(value))
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
                codes = [self._value(each) for each in values]
                pairs = zip(map(ast.unparse, names), codes, strict=True)
                sets = [self._set(name, Code(b"", code.type)) for name, code in pairs]
                return b"".join([*(each.code for each in codes), *reversed(sets)])
            case ast.Assign([ast.Subscript(items, place)], value):
                return self._support("list_replace", items, place, value).code
            case ast.AugAssign(ast.Name(name) as target, sign, value):
                return self._set(name, self._value(ast.BinOp(target, sign, value)))
            case ast.Delete([ast.Subscript(items, ast.Slice(ast.expr() as start))]):
                return self._support("list_cut", items, start).code
            case ast.Delete([ast.Subscript(items, place)]):
                return self._support("list_delete", items, place).code
            case ast.If(test, then, otherwise):
                condition, first = self._value(test).code, self._lines(then, depth + 1)
                return when(condition, first, self._lines(otherwise, depth + 1))
            case ast.While(test, body):
                turn = when(self._value(test).code, self._lines(body, depth + 2) + op("br", 1))
                return op("loop") + NO_RESULT + turn + op("end")
            case ast.For(ast.Name(name) as counter, ast.Call(ast.Name("range"), bounds), body):
                *_, start, end = ast.Constant(0), *bounds
                limit = ast.Name(f"end of {name}")
                first = self._set(name, self._value(start)) + self._set(limit.id, self._value(end))
                step = ast.AugAssign(counter, ast.Add(), ast.Constant(1))
                loop = ast.While(ast.Compare(counter, [ast.Lt()], [limit]), [*body, step], [])
                return first + self._line(loop, depth)
        raise NotImplementedError(ast.unparse(line))

    def _set(self, name: str, value: Code) -> bytes:
        if name not in self._locals:
            self._locals[name] = Module.scratch(self._next_local, wasm_type(value.type)), value.type
            self._next_local += 1
        index, type_ = self._locals[name]
        return value.converted(type_) + op("local.set", index)

    def _value(self, node: ast.expr) -> Code:
        match node:
            case ast.Name(name) if name in self._locals:
                index, type_ = self._locals[name]
                return Code(op("local.get", index), type_)
            case ast.Constant(value):
                return self._constant(value)
            case ast.Name() | ast.Attribute():
                return self._constant(self._global(node))
            case ast.UnaryOp(ast.Not(), operand):
                return Code(self._value(operand).code + op("i32.eqz"), "bool")
            case ast.UnaryOp(ast.USub(), operand):
                code, type_ = self._value(operand)
                is_int = type_ == "int"
                return Code(
                    i32(0) + code + op("i32.sub") if is_int else code + op("f64.neg"), type_
                )
            case ast.BinOp(left, sign, right):
                return _operator(self._value(left), sign, self._value(right))
            case ast.BoolOp(sign, operands):
                return logic(isinstance(sign, ast.And), [self._value(each) for each in operands])
            case ast.Compare(first, signs, rest):  # a middle operand is worked out twice
                pairs = zip([first, *rest], signs, rest, strict=False)
                return logic(True, [self._comparison(*each) for each in pairs])
            case ast.IfExp(test, one, other):
                condition, then = self._value(test).code, self._value(one)
                otherwise = self._value(other).converted(then.type)
                return Code(when(condition, then.code, otherwise, wasm_type(then.type)), then.type)
            case ast.Subscript(whole, place):
                if self._value(whole).type == "str":
                    return Code(self._support("text_item", whole, place).code, "str")
                return Code(self._support("list_item", whole, place).code, "Value")
            case ast.Call(function, arguments):
                return self._call(
                    function, [a for a in arguments if getattr(a, "id", "") != "world"]
                )
        raise NotImplementedError(ast.unparse(node))

    def _comparison(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> Code:
        if (second := self._value(right)).type != "str":
            return Code(_operator(self._value(left), sign, second).code, "bool")
        if isinstance(sign, ast.Lt | ast.Gt):
            order = self._support("text_order", left, right)
            return Code(_operator(order, sign, Code(i32(0), "int")).code, "bool")
        if isinstance(sign, ast.In | ast.NotIn):
            test = self._support("text_has", right, left)
        else:
            test = self._support("is_same_text", left, right)
        return Code(test.code + op("i32.eqz") * isinstance(sign, ast.NotIn | ast.NotEq), "bool")

    def _call(self, function: ast.expr, arguments: list[ast.expr]) -> Code:
        match function:
            case ast.Name("len"):
                is_text = self._value(arguments[0]).type == "str"
                return self._support("text_length" if is_text else "list_length", *arguments)
            case ast.Name(name) if name in _BUILTINS:
                code, type_ = _BUILTINS[name]
                return Code(self._value(arguments[0]).code + code, type_)
            case ast.Attribute(ast.Name(name) as items, method) if name in self._locals:
                return self._support(f"list_{method}", items, *arguments)
            case ast.Attribute():  # the function itself and not its stand-in, for the rare cases
                callee = self._callees.callee(self._global(function), None)
            case _:
                callee = self._callees.rule(self._global(function), self._next_local)
        return callee(*map(self._value, arguments))

    def _support(self, name: str, *arguments: ast.expr) -> Code:
        return self._callees.named(name, self._next_local)(*map(self._value, arguments))

    def _global(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            return getattr(self._global(node.value), node.attr)
        assert isinstance(node, ast.Name)
        return self._function.__globals__[node.id]

    def _constant(self, value: object) -> Code:
        if isinstance(value, str):
            return Code(i32(self._callees.text_at(value)), "str")
        if isinstance(value, float):
            return Code(f64(value), "float")
        assert isinstance(value, int)
        return Code(i32(value), type(value).__name__)


def _operator(left: Code, sign: ast.AST, right: Code) -> Code:
    whole, double = _OPERATORS[type(sign)]
    name = f"f64.{double}" if wasm_type(left.type) == F64 else f"i32.{whole}"
    return Code(left.code + right.converted(left.type) + op(name), left.type)


def logic(is_and: bool, operands: list[Code]) -> Code:
    first, *rest = operands
    if not rest:
        return first
    later = logic(is_and, rest).converted("bool")
    branches = (later, i32(0)) if is_and else (i32(1), later)
    return Code(when(first.converted("bool"), *branches, I32), "bool")
