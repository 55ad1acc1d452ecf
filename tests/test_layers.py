import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imports_in(node):
    """A notebook's table is the one thing that a result asks of the report."""
    if isinstance(node, ast.ImportFrom):
        yield node.module
    elif getattr(node, "name", None) != "_repr_html_":
        for child in ast.iter_child_nodes(node):
            yield from imports_in(child)


def test_packages_import_only_from_those_above_them_in_the_architecture_page():
    table = (ROOT / "docs/architecture.md").read_text().split("\n## ")[0]
    order = re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE)
    assert set(order) == {path.parent.name for path in ROOT.glob("vmtune/*/__init__.py")}
    upward = [
        (path.relative_to(ROOT).as_posix(), module)
        for place, package in enumerate(order)
        for path in (ROOT / "vmtune" / package).rglob("*.py")
        for module in imports_in(ast.parse(path.read_bytes()))
        if module.startswith("vmtune.") and module.split(".")[1] in order[place + 1 :]
    ]
    assert upward == []
