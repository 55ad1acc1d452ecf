"""`answers.csv`, and the file of questions, which is the same with nothing in its last column."""

import csv
from collections.abc import Iterable
from math import isfinite
from pathlib import Path

from vmtune.errors import InputError, unknown
from vmtune.formats.limits import (
    MAX_DOCUMENT_BYTES,
    MAX_FRAMES,
    MAX_IN_A_FRAME,
    MAX_PIXELS,
    read_bytes,
    refuse_past,
)
from vmtune.formats.table import to_number
from vmtune.formats.text import FILLER, lines_of
from vmtune.scene.answers import Answer, Question

ANSWERS = "answers.csv"
PLACE = ("frame", "left", "top", "width", "height")
COLUMNS = ("kind", *PLACE, *(f"{name}2" for name in PLACE), "answer")
HEADER = ",".join(COLUMNS) + "\n"
BOXES = {"same": 2, "real": 1, "count": 0}
WORDS = {"no": 0, "yes": 1, "unsure": None}
OTHER_WORDS = {"n": 0, "false": 0, "0": 0, "y": 1, "true": 1, "1": 1, "?": None}
MAX_ANSWERS = 5_000


class AnswerFile:
    """A file as it was saved. New rows follow its separator and its order of columns."""

    def __init__(self, path: Path) -> None:
        self.path, self.data = path, read_bytes(path, MAX_DOCUMENT_BYTES) if path.exists() else b""
        lines = [
            (number, line) for number, line in enumerate(lines_of(self.data, path), 1) if line.strip(FILLER)
        ]
        refuse_past(MAX_ANSWERS, len(lines) - 1, "answers", path)
        if not lines:
            self.data, lines = HEADER.encode(), [(1, HEADER)]
        for place, (_, line) in enumerate(lines):
            self._separator = max(",;\t", key=line.count)
            self._columns, self._rows = [cell.lower() for cell in self._cells(line)], lines[place + 1 :]
            if all(self._columns.count(name) == 1 for name in COLUMNS):
                return
        raise InputError(f"{path}: no line names each of the columns once: {HEADER.strip()}")

    def answers(self) -> tuple[Answer, ...]:
        """Rows with nothing in `answer` are questions that are still open."""
        answers = []
        for number, line in self._rows:
            cells = self._cells(line)
            try:
                is_cut_short = len(cells) <= self._columns.index("answer") and cells[-1]
                if is_cut_short or any(cells[len(self._columns) :]):
                    raise InputError(f"it has {len(cells)} cells for {len(self._columns)} columns")
                row = dict.fromkeys(COLUMNS, "") | dict(zip(self._columns, map(str.lower, cells)))
                if row["answer"] not in ("", "answer"):  # appending a whole file repeats the header
                    answers.append(self._answer_in(row))
            except InputError as error:
                raise InputError(f"{self.path}, line {number}: {error}") from None
        return tuple(answers)

    def with_answer(self, answer: Answer) -> bytes:
        cells = _cells_of(answer.question, _word_for(answer))
        line = self._separator.join(cells.get(name, "") for name in self._columns)
        return self.data + b"\n" * (not self.data.endswith((b"\n", b"\r"))) + f"{line}\n".encode()

    def _cells(self, line: str) -> list[str]:
        return [
            cell.strip()
            for cell in next(csv.reader([line], delimiter=self._separator, skipinitialspace=True))
        ]

    def _answer_in(self, row: dict[str, str]) -> Answer:
        if (kind := row["kind"]) not in BOXES:
            raise unknown("kind", kind, BOXES)
        sides = ("", "2")[: BOXES[kind]]
        frames = [
            self._number(row, f"frame{side}", 1, MAX_FRAMES, is_whole=True) - 1 for side in sides or ("",)
        ]
        boxes = [
            tuple(
                self._number(row, name + side, -MAX_PIXELS if name in PLACE[1:3] else 1e-6, MAX_PIXELS)
                for name in PLACE[1:]
            )
            for side in sides
        ]
        question, words = Question(kind, tuple(map(int, frames)), tuple(boxes)), WORDS | OTHER_WORDS  # type: ignore[arg-type]
        if kind == "count" and words.get(row["answer"], 0) is not None:
            return Answer(question, int(self._number(row, "answer", 0, MAX_IN_A_FRAME, is_whole=True)))
        if row["answer"] not in words:
            raise InputError(f"the answer is {row['answer']!r}, but must be yes, no or unsure")
        return Answer(question, words[row["answer"]])

    def _number(
        self, row: dict[str, str], name: str, least: float, most: float, *, is_whole: bool = False
    ) -> float:
        number = to_number(row[name] if self._separator == "," else row[name].replace(",", "."))
        if not (isfinite(number) and least <= number <= most) or (is_whole and number % 1):
            kind = (
                f"a whole number from {least} to {most:,}"
                if is_whole
                else "a number" + " above 0" * (least > 0)
            )
            raise InputError(f"{name} is {row[name]!r}, but must be {kind}")
        return number


def questions_text(questions: Iterable[Question]) -> str:
    rows = (_cells_of(question, "") for question in questions)
    return HEADER + "".join(",".join(cells.get(name, "") for name in COLUMNS) + "\n" for cells in rows)


def _cells_of(question: Question, word: str) -> dict[str, str]:
    cells = {"kind": question.kind, "answer": word}
    for side, frame, box in zip(("", "2"), question.frames, (*question.boxes, ())):
        cells |= {name + side: str(value) for name, value in zip(PLACE, (frame + 1, *box))}
    return cells


def _word_for(answer: Answer) -> str:
    is_number = answer.question.kind == "count" and answer.value is not None
    return (
        str(answer.value)
        if is_number
        else next(word for word, value in WORDS.items() if value == answer.value)
    )
