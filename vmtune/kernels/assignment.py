"""Hungarian matching over a list of allowed pairs, by shortest augmenting paths.

A row may stay unmatched at no gain, so a search visits only the pairs that compete with it, and a
row whose best column is free costs one look at its own pairs.
"""

import numpy as np

from vmtune.arrays import NONE, Record, Records
from vmtune.kernels.jit import inline, inner

EDGE = np.dtype([("row", "i4"), ("column", "i4"), ("gain", "f8"), ("chosen", "?")], align=True)
COLUMN = np.dtype(
    [
        ("price", "f8"),  # its dual variable
        ("loss", "f8"),  # length of the shortest path to it
        ("held", "i4"),  # the edge that has it
        ("wanted", "i4"),  # the edge by which that path reaches it
        ("before", "i4"),  # the column that this edge's row would give up
        ("search", "i4"),  # the search to which the three above belong
        ("queue", "i4"),  # the columns reached, settled ones first; stored here to spare an array
    ],
    align=True,
)
TIE = 1e-11


@inline
def set_edge(edge: Record, row: int, column: int, gain: float) -> None:
    edge.row, edge.column, edge.gain = row, column, gain


@inner
def choose_best(edges: Records, columns: Records) -> bool:
    """Mark as chosen the one-to-one edges of greatest total gain. True if another choice may be as good.

    Gains are positive and the edges of one row are adjacent. `columns` is scratch, one for each column.
    """
    for edge in edges:
        column = columns[edge.column]
        column.price, column.held, column.search = 0.0, NONE, NONE
    tied = False
    for e in range(len(edges)):
        if (e == 0 or edges[e].row != edges[e - 1].row) and not _takes_free_column(edges, columns, e):
            tied |= _add_row(edges, columns, e)
    for e in range(len(edges)):
        edges[e].chosen = columns[edges[e].column].held == e
    return tied


@inline
def _takes_free_column(edges: Records, columns: Records, first: int) -> bool:
    """Give a row its best column if that is free, and clearly better than any other, or than none."""
    e, chosen, best, second = first, first, 0.0, 0.0
    while e < len(edges) and edges[e].row == edges[first].row:
        value = edges[e].gain - columns[edges[e].column].price
        chosen = e if value > best else chosen
        e, best, second = e + 1, max(best, value), max(second, min(best, value))
    column = columns[edges[chosen].column]
    is_clear = column.held == NONE and best > second + 2 * TIE
    if is_clear:
        column.held = chosen
    return is_clear


@inline
def _add_row(edges: Records, columns: Records, root: int) -> bool:
    """Dijkstra's search from a new row. It ends at a free column, or with some row left unmatched."""
    end, end_loss, runner_up = NONE, 0.0, np.inf
    first, through, loss = root, NONE, 0.0
    settled = reached = 0
    tied = False
    while True:
        reached, twice = _reach_from_row(edges, columns, root, first, through, loss, reached)
        tied |= twice
        if settled == reached:
            break
        through = _settle_nearest(columns, settled, reached)
        column = columns[through]
        if column.loss > end_loss + TIE:
            break
        settled += 1
        loss = column.loss
        if column.held != NONE:
            loss += edges[column.held].gain - column.price
        runner_up = min(runner_up, max(loss, end_loss))
        if loss < end_loss:
            end, end_loss = through, loss
        first = _row_start(edges, column.held)

    for place in range(settled):
        column = columns[columns[place].queue]
        column.price += max(0.0, end_loss - column.loss)
    while end != NONE:
        columns[end].held = columns[end].wanted
        end = columns[end].before
    return tied or runner_up - end_loss <= TIE


@inline
def _row_start(edges: Records, e: int) -> int:
    while e > 0 and edges[e - 1].row == edges[e].row:
        e -= 1
    return e


@inline
def _reach_from_row(
    edges: Records, columns: Records, search: int, first: int, through: int, loss: float, reached: int
) -> tuple[int, bool]:
    """Extend the paths by one row's edges. Also tells whether two equally short paths met."""
    twice, e = False, first
    while first != NONE and e < len(edges) and edges[e].row == edges[first].row:
        index = edges[e].column
        column = columns[index]
        if column.search != search:
            column.search, column.loss = search, np.inf
            columns[reached].queue = index
            reached += 1
        offer = loss + column.price - edges[e].gain
        if offer < column.loss - TIE:
            column.loss, column.wanted, column.before = offer, e, through
        elif offer <= column.loss + TIE and index != through:
            twice = True
        e += 1
    return reached, twice


@inline
def _settle_nearest(columns: Records, settled: int, reached: int) -> int:
    nearest = settled
    for place in range(settled + 1, reached):
        if columns[columns[place].queue].loss < columns[columns[nearest].queue].loss:
            nearest = place
    index = columns[nearest].queue
    columns[nearest].queue, columns[settled].queue = columns[settled].queue, index
    return np.int64(index)  # type: ignore[return-value]
