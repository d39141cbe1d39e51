"""Named tuples that pass from one subroutine to the next as a single pointer.

numba hands on every field of every array in a tuple, which for ours is hundreds of arguments.
That slows each call, and more than doubles the time to compile.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    register_model,
)

Fields = TypeVar("Fields")


class _Reference(types.Type):  # type: ignore[misc]
    def __init__(self, fields: Any) -> None:
        super().__init__(f"Reference({fields})")
        self.fields = fields

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return f"ReferenceTo{self.fields.instance_class.__name__}", ()


@register_model(_Reference)  # type: ignore[untyped-decorator]
def _pointer(manager: Any, kind: _Reference) -> Any:
    return models.PrimitiveModel(manager, kind, manager[kind.fields].get_value_type().as_pointer())


@infer_getattr
class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:
        return kind.fields[kind.fields.fields.index(name)]


@lower_getattr_generic(_Reference)  # type: ignore[untyped-decorator]
def _field(context: Any, builder: Any, kind: _Reference, pointer: Any, name: str) -> Any:
    index = kind.fields.fields.index(name)
    value = builder.load(cgutils.gep_inbounds(builder, pointer, 0, index))
    return impl_ret_borrowed(context, builder, kind.fields[index], value)


@intrinsic  # type: ignore[untyped-decorator]
def _refer_to(_: Any, fields: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.alloca_once_value(builder, values[0])

    return _Reference(fields)(fields), lower


@intrinsic  # type: ignore[untyped-decorator]
def _keep_alive(_: Any, fields: Any) -> Any:
    return types.void(fields), lambda context, builder, signature, values: None


# A reference owns nothing. Python keeps a kernel's arguments alive until it returns, but numba
# frees a tuple that the kernel has made at its last use. That use must be `keep_alive`.
refer_to: Callable[[Fields], Fields] = _refer_to
keep_alive: Callable[[object], None] = _keep_alive
