"""Showing evaluations, as tables or as JSON."""

from collections.abc import Sequence
from json import dumps
from typing import TYPE_CHECKING, Any

from vmtune.cli.display import say, show_table

if TYPE_CHECKING:
    from vmtune.evaluation import Evaluation, EvaluationRow

SUSPECTS_SHOWN = 8


def print_json(content: dict[str, Any]) -> None:
    print(dumps(content, indent=2, allow_nan=False))


def show_rows(rows: Sequence[EvaluationRow], names: Sequence[str], *, down: bool = False) -> None:
    """Show a line for each row, or with `down` a column for each, with only the titles that tell them apart."""
    keys = ["scene", *(key for key in ("object_class", "tracks") if len({getattr(r, key) for r in rows}) > 1)]
    figures = [row.evaluation.figures() for row in rows]
    names = [name for name in names if any(name in own for own in figures)]
    table: list[Any] = [
        [key.removeprefix("object_") for key in keys] + names,
        *(
            [*(getattr(row, key) or "" for key in keys), *(own.get(name) for name in names)]
            for row, own in zip(rows, figures)
        ),
    ]
    header, *body = zip(*table) if down else table
    show_table(header, body)


def show_events(evaluation: Evaluation) -> None:
    from vmtune.events.spans import spans_text
    from vmtune.metrics.counts import recall_precision_f

    counts = evaluation.events
    if counts and counts.tallied:
        tallies = [
            (spans_text(((start, stop),)), kind, true, reported, f"{reported - true:+}")
            for start, stop, kind, true, reported in counts.intervals
        ]
        show_table(("interval", "event", "true", "reported", "error"), tallies)
    elif counts:
        rows = [
            (kind, true, reported, hits, *recall_precision_f(hits, true, reported))
            for kind, (hits, true, reported) in counts.by_type().items()
        ]
        show_table(("event", "true", "reported", "right", "recall", "precision", "F1"), rows)
        kinds, matrix = counts.matrix()
        show_table(("true \\ reported", *kinds), [(kind, *row) for kind, row in zip(kinds, matrix)])


def show_suspects(evaluation: Evaluation, title: str) -> None:
    if suspects := evaluation.suspects:
        rows = [
            (suspect.kind, ", ".join(map(str, suspect.ids)), f"{suspect.first_frame} to {suspect.last_frame}")
            for suspect in suspects[:SUSPECTS_SHOWN]
        ]
        show_table((title, "ids", "frames"), rows)
        if len(suspects) > SUSPECTS_SHOWN:
            say(f"--json lists all {len(suspects)} suspects.")


def show_limits(rows: Sequence[EvaluationRow]) -> None:
    """One row gets sentences, and several a table."""
    table = []
    for row in rows:
        figures, limit = row.evaluation.estimates, next(iter(row.evaluation.limits), None)
        span = "{est-IDF1-low:.0f} to {est-IDF1-high:.0f}".format(**figures) if figures else None
        if len(rows) == 1 and span:
            say(f"True IDF1 is probably from {span}.")
        if len(rows) == 1 and limit:
            say(f"Limited most by {limit}.")
        elif limit:
            table.append(
                (f"{row.scene}, {row.tracks}", limit.cause, f"{limit.gain:+.1f}", limit.remedy, span)
            )
    if table:
        columns = 4 + any(line[-1] for line in table)
        header = ("", "limited most by", "IDF1", "with", "true IDF1")
        show_table(header[:columns], [line[:columns] for line in table])
