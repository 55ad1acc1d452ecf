"""Running the blocks of docs/walkthroughs.md."""

import re
import shlex
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/walkthroughs.md"
BLOCK = re.compile(r"(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


def walk_through(title, cli):
    """A block after `NAME`: is that file. Returns what the commands printed, and the Python blocks' names."""
    [section] = [own for own in PAGE.read_text().split("\n## ") if title in own.splitlines()[0]]
    printed, names = "", {}
    for file, language, text in BLOCK.findall(section):
        if file:
            Path(file).write_text(text)
        elif language == "sh":
            printed += "".join(cli(*shlex.split(line.removeprefix("vmtune "))) for line in text.splitlines())
        elif language == "python":
            exec(text, names)
    return printed, names
