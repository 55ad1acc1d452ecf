import ast
import inspect
import re
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import vmtune
from vmtune.kernels import jit
from vmtune.kernels.compiler import KernelCache

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.glob("vmtune/**/*.py")
}


def imports_of(module):
    """Imports inside functions, and those for type checking, count as well."""
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module in MODULES:
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def test_packages_import_only_from_those_above_them_in_the_architecture_page():
    table = (ROOT / "docs/architecture.md").read_text().split("\n## ")[0]
    order = re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE)
    assert set(order) == {path.parent.name for path in ROOT.glob("vmtune/*/__init__.py")}
    upward = [
        (module, imported)
        for place, package in enumerate(order)
        for module in MODULES
        if module.split(".")[1:2] == [package]
        for imported in imports_of(module)
        if set(imported.split(".")[1:2]) & set(order[place + 1 :])
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: set(imports_of(module)) - {module} for module in MODULES}
    assert len([*TopologicalSorter(graph).static_order()]) == len(MODULES)


def test_no_compiled_function_calls_a_kernel_since_its_cache_holds_nothing_to_link_in():
    called = []
    for name, path in MODULES.items():
        for function in ast.walk(ast.parse(path.read_bytes())):
            marks = {getattr(mark, "id", "") for mark in getattr(function, "decorator_list", ())}
            if any(inspect.getmodule(getattr(jit, mark, None)) is jit for mark in marks):
                module = import_module(name)
                uses = (node for node in ast.walk(function) if isinstance(node, ast.Name))
                called += [getattr(module, use.id, None) for use in uses]
    assert len(called) > 1000
    assert [own for own in called if isinstance(getattr(own, "_cache", None), KernelCache)] == []


def test_every_public_function_documents_its_arguments_and_has_an_example():
    functions = [own for name in vmtune.__all__ if inspect.isfunction(own := getattr(vmtune, name))]
    assert len(functions) > 15
    for function in functions:
        text, signature = function.__doc__ or "", inspect.signature(function)
        expected = [f"{name}:" for name in signature.parameters] + ["Example:"]
        expected += ["Returns:"] * (signature.return_annotation is not None)
        assert [part for part in expected if part not in text] == [], function.__name__
