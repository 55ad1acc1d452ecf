"""Calling one kernel from another by its address, so that each is compiled apart, and only if it is used."""

from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def address_of(kernel: Any, *examples: object) -> int:
    """Of the kernel's machine code for arguments of these types. It must return nothing."""
    kinds = tuple(map(numba.typeof, examples))
    kernel.compile(kinds)
    compiled = kernel.overloads[kinds]
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


@intrinsic
def call_at(typing: Any, address: Any, arguments: Any) -> Any:
    """Nothing checks that the tuple of arguments has the types for which the address was found."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        convention, kinds = context.call_conv, tuple(arguments)
        function = builder.inttoptr(given[0], convention.get_function_type(types.none, kinds).as_pointer())
        values = cgutils.unpack_tuple(builder, given[1])
        status, _ = convention.call_function(builder, function, types.none, kinds, values)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.none(types.int64, arguments), generate
