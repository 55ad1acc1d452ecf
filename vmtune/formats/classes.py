"""The classes of each benchmark: their names, and which are scored, excused or ignored."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from vmtune.arrays import Flags, Floats, Ints
from vmtune.formats.table import Table, to_number

NO_CLASS = -1
"""The class of a box whose cell is empty or -1, in a file whose other boxes have classes."""
ALL = "all"
"""As the chosen class, it keeps every one."""
_SYNONYMS = {"person": "pedestrian", "pedestrian": "person"}
_FIRST_FREE_NUMBER = 100
_NO_NAME = {"", "-", "?", "nan", "inf", "none", "null", "na", "n/a", "#n/a", "<na>"}


def name_key(name: str) -> str:
    """Return a name without the differences that typing makes: case, width, padding and a closing period."""
    return unicodedata.normalize("NFKC", name).casefold().strip().rstrip(".")


def names_in(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def unless_all(names: str | None) -> str | None:
    return None if names is None or name_key(names) == ALL else names


@dataclass(frozen=True)
class Scheme:
    """What a file's class numbers mean."""

    names: Mapping[int, str] = field(default_factory=dict)
    scored: tuple[int, ...] = ()
    """The classes that are scored. It is empty where all are."""
    distractors: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    """For a scored class, those on which a track is neither right nor wrong."""
    regions: tuple[int, ...] = ()
    apart: bool = True
    """Whether each class is a task of its own."""
    min_height: float = -np.inf
    regions_hide_labels: bool = False

    def name(self, number: int) -> str:
        return self.names.get(number, "none" if number == NO_CLASS else str(number))

    def numbers(self, name: str) -> list[int]:
        """Return the classes that a user's name or number stands for. Several may share a name."""
        name = name_key(name)
        for spelling in (name, _SYNONYMS.get(name)):
            if found := [number for number, known in self.names.items() if name_key(known) == spelling]:
                return found
        # Where the names are themselves numbers, the numbers behind them mean nothing to the user.
        is_number = name.isdecimal() and len(name) < 10 and int(name) not in self._renumbered()
        return [int(name)] if is_number else []

    def chosen(self, names: str) -> list[int]:
        """The same for several names, with commas between them."""
        return self.numbers(names) or [number for name in names_in(names) for number in self.numbers(name)]

    def number(self, name: str) -> int | None:
        return next(iter(self.numbers(name)), None)

    def _renumbered(self) -> set[int]:
        return {number for number, name in self.names.items() if name.isdecimal()}


def _numbered(names: str, first: int) -> dict[int, str]:
    return dict(enumerate(names.split(), first))


MOT17 = Scheme(
    _numbered(
        "pedestrian person-on-vehicle car bicycle motorbike non-motorised-vehicle static-person distractor "
        "occluder occluder-on-ground occluder-full reflection crowd",
        first=1,
    ),
    scored=(1,),
    distractors={1: (2, 7, 8, 12)},
    apart=False,
)
MOT20 = replace(MOT17, distractors={1: (2, 6, 7, 8, 12)})
VISDRONE = Scheme(
    _numbered("ignored pedestrian people bicycle car van truck tricycle awning-tricycle bus motor others", 0),
    scored=(1, 4, 5, 6, 9),
    regions=(0, 11),
    regions_hide_labels=True,
)
# Formats with words for classes borrow VisDrone's numbers, so that a car is 4 in any tracks made from them.
KITTI = Scheme(
    _numbered("dontcare pedestrian person_sitting cyclist car van truck tram misc", first=0),
    scored=(4, 1),
    distractors={4: (5,), 1: (2,)},
    regions=(0,),
    min_height=25,
)
DETRAC = Scheme({4: "car", 5: "van", 9: "bus", 11: "others"}, apart=False)


def number_words(words: list[str], codes: Floats | Ints, known: Scheme) -> tuple[Ints, dict[int, str]]:
    """Return class numbers for a column of words, and the name of each number."""
    numbers = {name: number for number, name in known.names.items()}
    keys = [*map(name_key, words)]
    numbers |= {key: NO_CLASS for key in keys if _is_blank(key)}
    numbers |= {
        key: number for number, key in enumerate(sorted({*keys} - numbers.keys()), _FIRST_FREE_NUMBER)
    }
    of_word = [numbers[key] for key in keys]
    names = {number: key for number, key in zip(of_word, keys) if number != NO_CLASS}
    return np.array(of_word, np.int64)[codes.astype(np.int64)], names


def class_column(table: Table, column: int) -> tuple[Ints | None, Scheme]:
    """Read a column of whole numbers or of names, some of which may be missing. Any other holds no classes."""
    values = table.lenient(column)
    words = table.words.get(column, [])
    if any(np.isnan(to_number(word)) and not _is_blank(word) for word in words):
        if (np.nan_to_num(values, posinf=0, neginf=0) % 1 != 0).mean() > 0.5:
            return None, Scheme()  # measurements, with a word among them
        classes, names = number_words(words, table.values[:, column], VISDRONE)
        return classes, Scheme(names)
    values = np.where(np.isnan(values), NO_CLASS, values)
    if not_classes(values).any() or (values == NO_CLASS).all():
        return None, Scheme()
    return values.astype(np.int64), Scheme()


def not_classes(values: Floats) -> Flags:
    """Mark the numbers that can be no class. NaN is a missing class."""
    return (values < NO_CLASS) | (values >= 2**31) | (values > np.floor(values))


def _is_blank(word: str) -> bool:
    return word.casefold() in _NO_NAME or to_number(word) == NO_CLASS
