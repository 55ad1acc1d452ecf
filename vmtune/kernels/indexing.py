"""numba tests the sign of every index, which would cost a trial a twentieth of its time."""

from typing import Any

from numba.core import ir, types
from numba.core.compiler_machinery import FunctionPass, register_pass

TRIAL_PACKAGES = ("vmtune.kernels.", "vmtune.metrics.", "vmtune.trackers.")
"""In their kernels only a lone constant, as in `rows[-1]`, counts from the end. No other index may be negative."""


@register_pass(mutates_CFG=False, analysis_only=False)
class UnsignedIndices(FunctionPass):
    _name = "vmtune_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        if not state.func_id.func.__module__.startswith(TRIAL_PACKAGES):
            return False
        for call, signature in [*state.calltypes.items()]:
            is_lookup = isinstance(call, ir.SetItem) or (isinstance(call, ir.Expr) and call.op == "getitem")
            if is_lookup and signature and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[call]
                state.calltypes[call] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([*map(_unsigned, index)])
    return types.uintp if isinstance(index, types.Integer) else index
