"""A user's code as a value, so that it reaches machines that do not have the file."""

import ast
import hashlib
import importlib.util
import sys
import traceback
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vmtune.errors import InputError, unknown


@dataclass(frozen=True)
class Source:
    path: str
    class_name: str
    files: tuple[tuple[str, bytes], ...]
    """The file, then the modules beside it that it imports, directly or not."""

    @staticmethod
    def read(spec: str) -> Source:
        file, _, class_name = spec.rpartition(":")
        if not file.endswith(".py") or not class_name.isidentifier():
            raise InputError(f"{spec}: name your own tracker as file.py:Class")
        path = Path(file).expanduser().resolve()
        if not path.is_file():
            raise InputError(f"{file}: no such file")
        files, waiting = {}, [path]
        while waiting:
            if (module := waiting.pop()).name not in files and module.is_file():
                files[module.name] = module.read_bytes()
                waiting += [path.with_name(f"{name}.py") for name in _imported(files[module.name])]
        return Source(str(path), class_name, tuple(files.items()))

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.files).encode()).hexdigest()[:16]

    def load(self, scratch: Path) -> Any:
        """Run the file and give its class. Where the files are gone or changed, copies in `scratch` run."""
        folder = Path(self.path).parent
        if not all(
            (folder / name).is_file() and (folder / name).read_bytes() == code for name, code in self.files
        ):
            folder = scratch
            for name, code in self.files:
                (folder / name).write_bytes(code)
        spec: Any = importlib.util.spec_from_file_location(
            f"vmtune_user_{self.digest}", folder / self.files[0][0]
        )
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        sys.path.insert(0, str(folder))
        try:
            exec(compile(self.files[0][1], spec.origin, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.path} cannot be imported: {self.describe(error)}") from None
        classes = [name for name, value in vars(module).items() if isinstance(value, type)]
        if self.class_name not in classes:
            raise unknown(f"class in {self.path}:", self.class_name, classes)
        return getattr(module, self.class_name)

    def describe(self, error: BaseException) -> str:
        """One line, with the last place in the user's own files that the error passed."""
        places = [
            (Path(step.filename).name, step.lineno) for step in traceback.extract_tb(error.__traceback__)
        ]
        own = [f" ({name}, line {line})" for name, line in places if name in dict(self.files)]
        return " ".join(f"{type(error).__name__}: {error}".split()) + "".join(own[-1:])


def _imported(code: bytes) -> list[str]:
    names = []
    with suppress(SyntaxError, ValueError):  # running the file reports it
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module:
                names.append(node.module)
    return names
