"""One frame of hindsight. It is a kernel of its own, which tracking without a delay never compiles."""

from functools import cache

from vmtune.kernels.apart import address_of
from vmtune.kernels.jit import far_kernel
from vmtune.linking.hindsight.drawing import draw
from vmtune.linking.hindsight.history import History, lags_for
from vmtune.linking.hindsight.joining import rejoin
from vmtune.linking.hindsight.recording import record, settle
from vmtune.linking.network import Networks, fitted_networks
from vmtune.linking.state import State


@cache
def compiled_hindsight() -> int:
    """The address of `look_back`."""
    history = History.empty(lags_for(0, 1.0, 0.0), 0, 0, 0)
    return address_of(look_back, State.empty(1, 0), history, fitted_networks().contiguous(), 0, False)


@far_kernel
def look_back(state: State, history: History, networks: Networks, first_row: int, is_over: bool) -> None:
    if not is_over:
        record(history, state, first_row)
    rejoin(history, networks.join, state.hidden)
    draw(history, state, networks)
    settle(history, state)
