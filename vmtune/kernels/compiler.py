"""Compiling a kernel and its parts as one unit, which takes half the time and gives faster code.

By itself, numba optimises each function and makes machine code of it, and does so again inside each caller.
"""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any

from llvmlite.binding import Linkage, ModuleRef, create_new_module_pass_manager, parse_assembly
from numba.core import types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.funcdesc import default_mangler
from numba.core.runtime import rtsys
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import NoPythonSupportedFeatureValidation
from numba.core.typing.templates import infer_global, make_overload_template

from vmtune.kernels.indexing import UnsignedIndices

OWN_FUNCTIONS = "_ZN6vmtune"  # how their mangled names begin


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout


class _PartLibrary(_Library):
    """It stays plain LLVM code until a kernel links it in. Python cannot call it, nor can it call Python."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.callees: list[JITCodeLibrary] = []

    def add_linking_library(self, library: JITCodeLibrary) -> None:
        library._ensure_finalized()
        self.callees.append(library)

    def _optimize_final_module(self) -> None:
        # These quick passes leave less to copy into each caller.
        passes = create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_dead_code_elimination_pass()
        passes.run(self._final_module, self._codegen._pass_builder())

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


class _KernelLibrary(_Library):
    def add_linking_library(self, library: JITCodeLibrary) -> None:
        if library not in self._linking_libraries:
            super().add_linking_library(library)
            for callee in library.callees if isinstance(library, _PartLibrary) else ():
                self.add_linking_library(callee)

    def _optimize_final_module(self) -> None:
        # Functions that are private to a module lose their unused arguments, which are most of a state's arrays.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr and function.name.startswith(OWN_FUNCTIONS):
                function.linkage = Linkage.internal
        # numba would make a cheap pass first, to prune the counting of references. Hot parts count none.
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)

    def serialize_using_object_code(self) -> tuple[str, str, tuple[bytes, bytes]]:
        """numba would also keep the LLVM code, for callers. No kernel links in another, so its names are enough."""
        names = (function.name for function in self.get_defined_functions())
        empty = parse_assembly("".join(f'define void @"{name}"() {{ unreachable }}' for name in names))
        return self.name, "object", (self._get_compiled_object(), empty.as_bitcode())


class KernelCompiler(Compiler):
    library_class: type[JITCodeLibrary] = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        self.state.targetctx.mangler = _short_name
        return super().compile_extra(function)

    def define_pipelines(self) -> Any:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(UnsignedIndices, NoPythonSupportedFeatureValidation)
        passes.finalize()
        return [passes]


def _short_name(name: str, kinds: Sequence[types.Type], **marks: Any) -> str:
    """numba would spell out each field of each record, which takes many kilobytes for a state."""
    return default_mangler(name, [sha256(" ".join(map(str, kinds)).encode()).hexdigest()[:16]], **marks)


class _PartCompiler(KernelCompiler):
    library_class = _PartLibrary


def register_part[F: Callable[..., Any]](function: F, **options: Any) -> F:
    """As `register_jitable`, which would compile the function again for each set of options among its callers."""
    options |= {"pipeline_class": _PartCompiler, "no_cpython_wrapper": True}
    general: Any = make_overload_template(function, lambda *_, **__: function, options, False, "never")

    class Template(general):
        def _get_impl(self, arguments: Any, keywords: Any) -> Any:
            with ConfigStack().enter(Flags()):
                return super()._get_impl(arguments, keywords)

    infer_global(function, types.Function(Template))
    return function


class KernelCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Machine code needs only numba's runtime. Loading all that it compiles with would take 0.3 s."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
