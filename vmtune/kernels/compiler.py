"""Compiling a kernel and its parts as one unit, which takes half the time and gives faster code.

By itself, numba optimises each function and makes machine code of it, and does so again inside each caller.
"""

from typing import Any

from llvmlite.binding import Linkage, ModuleRef
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

OWN_FUNCTIONS = "_ZN6vmtune"  # how their mangled names begin


class _PartLibrary(JITCodeLibrary):
    """It stays plain LLVM code until a kernel links it in. Python cannot call it, nor can it call Python."""

    def _optimize_functions(self, module: ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return self if self._finalized else self._codegen

    def set_env(self, name: str, environment: object) -> None:
        """Without machine code, there is no place for its Python environment."""


class _KernelLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        # Functions that are private to a module lose their unused arguments, which are most of a state's arrays.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr and function.name.startswith(OWN_FUNCTIONS):
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class KernelCompiler(Compiler):
    library_class: type[JITCodeLibrary] = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class PartCompiler(KernelCompiler):
    library_class = _PartLibrary
