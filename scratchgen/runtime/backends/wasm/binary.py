"""WebAssembly's binary format, as far as this back end needs it."""

import struct
from collections.abc import Sequence
from functools import cache, lru_cache

I32, I64, F64 = b"\x7f", b"\x7e", b"\x7c"
NO_RESULT = b"\x40"


def _run(first: int, prefix: str, names: str) -> dict[str, bytes]:
    return {f"{prefix}{name}": bytes([first + n]) for n, name in enumerate(names.split())}


INSTRUCTIONS = {
    **_run(0x00, "", "unreachable nop block loop if else"),
    **_run(0x0B, "", "end br br_if br_table return call"),
    **_run(0x1A, "", "drop select"),
    **_run(0x20, "local.", "get set tee"),
    **_run(0x45, "i32.", "eqz eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u"),
    **_run(0x50, "i64.", "eqz eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u"),
    **_run(0x61, "f64.", "eq ne lt gt le ge"),
    **_run(0x6A, "i32.", "add sub mul div_s div_u rem_s rem_u and or xor shl shr_s"),
    **_run(0x7C, "i64.", "add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u"),
    **_run(0x99, "f64.", "abs neg ceil floor trunc nearest sqrt add sub mul div min max copysign"),
    "i32.wrap_i64": b"\xa7",
    "i64.extend_i32_u": b"\xad",
    "f64.convert_i32_s": b"\xb7",
    "f64.convert_i64_s": b"\xb9",
    "i64.reinterpret_f64": b"\xbd",
    "f64.reinterpret_i64": b"\xbf",
    "i64.extend32_s": b"\xc4",
    "i32.trunc_sat_f64_s": b"\xfc\x02",
    "i64.trunc_sat_f64_s": b"\xfc\x06",
    "memory.copy": b"\xfc\x0a\x00\x00",
}
_ACCESSES = {
    "i32.load": 0x28, "f64.load": 0x2B, "i32.load16_u": 0x2F,
    "i32.store": 0x36, "f64.store": 0x39, "i32.store16": 0x3B,
}  # fmt: skip


@lru_cache(maxsize=4096)
def unsigned(number: int) -> bytes:
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + unsigned(rest) if rest else bytes([low])


def _signed(number: int) -> bytes:
    low = number & 0x7F
    return bytes([low]) if -64 <= number < 64 else bytes([low | 0x80]) + _signed(number >> 7)


@cache
def op(names: str, index: int | None = None) -> bytes:
    """Instructions by name. `index` is the last one's local, label or function."""
    code = b"".join(INSTRUCTIONS[name] for name in names.split())
    return code if index is None else code + unsigned(index)


def access(name: str, offset: int = 0) -> bytes:
    return bytes([_ACCESSES[name], 0]) + unsigned(offset)


def load(address: int, type_: str = "f64") -> bytes:
    return i32(0) + access(f"{type_}.load", address)


def store(address: int, value: bytes, type_: str = "f64") -> bytes:
    return i32(0) + value + access(f"{type_}.store", address)


@lru_cache(maxsize=4096)
def i32(number: int) -> bytes:
    return b"\x41" + _signed(number)


def i64(number: int) -> bytes:
    return b"\x42" + _signed(number)


def f64(number: float) -> bytes:
    return b"\x44" + struct.pack("<d", number)


def when(condition: bytes, then: bytes, otherwise: bytes = b"", result: bytes = NO_RESULT) -> bytes:
    rest = op("else") + otherwise if otherwise else b""
    return condition + op("if") + result + then + rest + op("end")


def _vector(items: Sequence[bytes]) -> bytes:
    return unsigned(len(items)) + b"".join(items)


def _sized(content: bytes) -> bytes:
    return unsigned(len(content)) + content


class Locals:
    """Those that one function has besides `Module`'s."""

    def __init__(self) -> None:
        self.types: list[bytes] = []
        self._indexes: dict[tuple[bytes, int], int] = {}

    def index(self, type_: bytes, ordinal: int) -> int:
        if (type_, ordinal) not in self._indexes:
            first = Module.PARAMETERS + 2 * Module.SCRATCH
            self._indexes[type_, ordinal] = first + len(self.types)
            self.types.append(type_)
        return self._indexes[type_, ordinal]


class Module:
    """It imports `env.memory` and the function `env.host`, and exports `enter`.

    Every function has the same locals: `PARAMETERS` that it may take, where those that it does not
    take are i32, and then `SCRATCH` of each type. So a piece of code fits into any function.
    """

    HOST = 0
    PARAMETERS, SCRATCH = 6, 24

    def __init__(self) -> None:
        self._types = {b"\x60\x00\x00": 0}
        self._signatures: list[bytes] = []
        self._spare: list[int] = []
        self._bodies: dict[int, bytes] = {}

    @classmethod
    def scratch(cls, slot: int, type_: bytes) -> int:
        assert slot < cls.SCRATCH
        return cls.PARAMETERS + slot + cls.SCRATCH * (type_ == F64)

    def declare(self, parameters: Sequence[bytes], results: Sequence[bytes]) -> int:
        type_ = b"\x60" + _vector(parameters) + _vector(results)
        self._signatures.append(unsigned(self._types.setdefault(type_, len(self._types))))
        self._spare.append(self.PARAMETERS - len(parameters))
        return len(self._signatures)

    def define(self, function: int, code: bytes, more_locals: Sequence[bytes] = ()) -> None:
        ints, doubles = self._spare[function - 1] + self.SCRATCH, self.SCRATCH
        more = (unsigned(1) + type_ for type_ in more_locals)
        declared = _vector([unsigned(ints) + I32, unsigned(doubles) + F64, *more])
        self._bodies[function] = _sized(declared + code + op("end"))

    def to_bytes(self, enter: int) -> bytes:
        env = _sized(b"env")
        sections = {
            1: list(self._types),
            2: [env + _sized(b"host") + b"\x00\x00", env + _sized(b"memory") + b"\x02\x00\x01"],
            3: self._signatures,
            7: [_sized(b"enter") + b"\x00" + unsigned(enter)],
            10: [self._bodies[function] for function in sorted(self._bodies)],
        }
        packed = (bytes([number]) + _sized(_vector(items)) for number, items in sections.items())
        return b"\0asm\x01\0\0\0" + b"".join(packed)
