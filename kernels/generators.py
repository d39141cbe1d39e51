"""NumPy's generators, passed to a kernel by address.

numba can take a `Generator` itself, but needs as long to unpack one as to simulate 300 events.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.random import Generator

# NumPy's C struct bitgen_t begins with these, under numba's names for them.
FIELDS = "state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double"

_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def address_of(rng: Generator) -> int:
    """It is valid for as long as the generator lives."""
    return int(_pointer_in(rng.bit_generator.capsule, b"BitGenerator"))


@intrinsic  # type: ignore[untyped-decorator]
def _generator_at(_: Any, address: Any) -> Any:
    kind = types.NumPyRandomGeneratorType("NumPyRandomGeneratorType")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = builder.inttoptr(values[0], context.get_value_type(types.uintp).as_pointer())
        generator = cgutils.create_struct_proxy(kind)(context, builder)
        bits = cgutils.create_struct_proxy(types.NumPyRandomBitGeneratorType("bit_generator"))
        source = bits(context, builder)
        for place, field in enumerate(FIELDS):
            setattr(source, field, builder.load(builder.gep(words, [ir.IntType(32)(place)])))
        generator.bit_generator = source._getvalue()
        return generator._getvalue()

    return kind(types.intp), lower


generator_at: Callable[[int], Generator] = _generator_at
