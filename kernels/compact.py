"""A compiler pipeline that keeps LLVM from unrolling and vectorising loops.

Our loops are either short or written in lanes. Unrolled, they would run slower, and take much
longer to compile.
"""

from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import IRProcessing
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def _optimise_for_size(_: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.function.attributes.add("optsize")

    return types.void(), lower


@register_pass(mutates_CFG=False, analysis_only=False)
class _AskForSize(FunctionPass):  # type: ignore[misc]
    """Begins the function with a call of `_optimise_for_size`."""

    _name = "hawkes_study_ask_for_size"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        entry = state.func_ir.blocks[min(state.func_ir.blocks)]
        callee, result = (entry.scope.make_temp(entry.loc) for _ in range(2))
        entry.body[:0] = [
            ir.Assign(ir.Global("ask", _optimise_for_size, entry.loc), callee, entry.loc),
            ir.Assign(ir.Expr.call(callee, (), (), entry.loc), result, entry.loc),
        ]
        return True


class Compact(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_AskForSize, IRProcessing)
        passes.finalize()
        return [passes]
