"""The classes of each benchmark: their names, and which are scored, excused or ignored."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from vmtune.arrays import Floats, Ints
from vmtune.formats.table import Table

_SYNONYMS = {"person": "pedestrian", "pedestrian": "person"}
_FIRST_FREE_NUMBER = 100
_NO_NAME = {"nan", "inf", "none", "null", "na", "n/a"}


@dataclass(frozen=True)
class Scheme:
    names: Mapping[int, str] = field(default_factory=dict)
    scored: tuple[int, ...] = ()
    """Empty where every class is scored."""
    distractors: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    """For a scored class, those on which a track is neither right nor wrong."""
    regions: tuple[int, ...] = ()
    apart: bool = True
    """Whether each class is a task of its own."""
    min_height: float = -np.inf
    regions_hide_labels: bool = False

    def name(self, number: int) -> str:
        return self.names.get(number, str(number))

    def number(self, name: str) -> int | None:
        numbers = {known.casefold(): number for number, known in self.names.items()}
        name = name.strip().casefold()
        spelled = int(name) if name.isdecimal() and len(name) < 10 else None
        return numbers.get(name, numbers.get(_SYNONYMS.get(name, name), spelled))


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
    _numbered("dontcare pedestrian person cyclist car van truck tram misc", first=0),
    scored=(4, 1),
    distractors={4: (5,), 1: (2,)},
    regions=(0,),
    min_height=25,
)
DETRAC = Scheme({4: "car", 5: "van", 9: "bus", 11: "others"}, apart=False)


def number_words(words: list[str], codes: Floats | Ints, known: Scheme) -> tuple[Ints, dict[int, str]]:
    """Class numbers for a column of words, and the name of each number."""
    numbers = {name: number for number, name in known.names.items()}
    new = sorted({word.casefold() for word in words} - numbers.keys())
    numbers |= {word: number for number, word in enumerate(new, _FIRST_FREE_NUMBER)}
    of_word = [numbers[word.casefold()] for word in words]
    names = {number: word.casefold() for number, word in zip(of_word, words)}
    return np.array(of_word, np.int64)[codes.astype(np.int64)], names


def class_column(table: Table, column: int) -> tuple[Ints | None, Scheme]:
    """The classes in a column of whole numbers or of names. Any other column holds none."""
    values = table.lenient(column)
    if ((values >= 0) & (values < 2**31) & (values == np.floor(values))).all():
        return values.astype(np.int64), Scheme()
    words = table.words.get(column, [""])
    if all(word[:1].isalpha() and word.casefold() not in _NO_NAME for word in words):
        classes, names = number_words(words, table.values[:, column], VISDRONE)
        return classes, Scheme(names)
    return None, Scheme()
