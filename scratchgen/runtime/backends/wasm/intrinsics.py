"""Instructions, as functions that the code in `support` can call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.binary import access, i64, op
from scratchgen.runtime.vm.values import Items


@dataclass(frozen=True)
class Intrinsic:
    code: bytes
    parameters: tuple[str, ...]
    result: str

    def __call__(self, *_: object) -> Any:
        raise TypeError("This can only be compiled.")


def _intrinsic(signature: str, *code: bytes) -> Intrinsic:
    *parameters, result = signature.replace("->", "").split()
    return Intrinsic(b"".join(code), tuple(parameters), result)


BOXING = op("i64.extend_i32_u") + i64(layout.BOX) + op("i64.or f64.reinterpret_i64")
UNBOXING = op("i64.reinterpret_f64 i32.wrap_i64")

load_int: Callable[[int], int] = _intrinsic("int -> int", access("i32.load"))
load_unit: Callable[[int], int] = _intrinsic("int -> int", access("i32.load16_u"))
load_double: Callable[[int], float] = _intrinsic("int -> float", access("f64.load"))
store_int: Callable[[int, int], None] = _intrinsic("int int -> None", access("i32.store"))
store_unit: Callable[[int, int], None] = _intrinsic("int int -> None", access("i32.store16"))
store_double: Callable[[int, float], None] = _intrinsic("int float -> None", access("f64.store"))
# To, from, and how many bytes.
copy_bytes: Callable[[int, int, int], None] = _intrinsic("int int int -> None", op("memory.copy"))

boxed: Callable[[int], float] = _intrinsic("int -> float", BOXING)
unboxed: Callable[[float], int] = _intrinsic("float -> int", UNBOXING)
is_text: Callable[[float], bool] = _intrinsic(
    "float -> bool",
    op("i64.reinterpret_f64"), i64(layout.BOX | layout.BLANK), op("i64.ge_s"),
)  # fmt: skip
address: Callable[[str], int] = _intrinsic("str -> int")
as_text: Callable[[int], str] = _intrinsic("int -> str")
as_list: Callable[[int], Items] = _intrinsic("int -> Items")
is_below: Callable[[int, int], bool] = _intrinsic("int int -> bool", op("i32.lt_u"))  # unsigned

floor: Callable[[float], float] = _intrinsic("float -> float", op("f64.floor"))
ceiling: Callable[[float], float] = _intrinsic("float -> float", op("f64.ceil"))
nearest: Callable[[float], float] = _intrinsic("float -> float", op("f64.nearest"))
square_root: Callable[[float], float] = _intrinsic("float -> float", op("f64.sqrt"))
with_sign: Callable[[float, float], float] = _intrinsic("float float -> float", op("f64.copysign"))
# The eleven bits of a double that hold its exponent plus 1023, and the double with only those set.
exponent_bits: Callable[[float], int] = _intrinsic(
    "float -> int", op("f64.abs i64.reinterpret_f64"), i64(52), op("i64.shr_u i32.wrap_i64")
)
from_exponent_bits: Callable[[int], float] = _intrinsic(
    "int -> float", op("i64.extend_i32_u"), i64(52), op("i64.shl f64.reinterpret_i64")
)
# These two work on 64-bit whole numbers, which can only stand within one expression.
as_long: Callable[[float], int] = _intrinsic("float -> long", op("i64.trunc_sat_f64_s"))
long_remainder: Callable[[int, int], float] = _intrinsic(
    "long long -> float", op("i64.rem_u f64.convert_i64_s")
)
