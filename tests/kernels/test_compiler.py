from collections import namedtuple

import numba
import numpy as np
import pytest
from numba.core import event

from vmtune.kernels.jit import inline, inner, routine, uncached_kernel


def test_a_part_is_compiled_once_for_callers_of_every_kind():
    @inner
    def twice(value):
        return 2 * value

    callers = first, second, third = [kind(lambda value: twice(value)) for kind in (inner, inline, routine)]
    whole = uncached_kernel(lambda value: twice(value) + first(value) + second(value) + third(value))
    with event.install_recorder("numba:compile") as recorder:
        assert whole(3) == 6 * (1 + len(callers))
    assert sum(own.is_start and own.data["dispatcher"].py_func is twice for _, own in recorder.buffer) == 1


def test_names_are_short_and_still_tell_types_apart():
    Holder = namedtuple("Holder", "rows")
    read = uncached_kernel(lambda holder: holder.rows[0].field_0)
    for kind in (np.int32, np.float64):
        assert read(Holder(np.ones(1, [(f"field_{number}", kind) for number in range(100)]))) == 1
    names = {compiled.fndesc.mangled_name for compiled in read.overloads.values()}
    assert len(names) == 2 and max(map(len, names)) < 400


@pytest.mark.parametrize(("package", "before_first"), [("metrics", 1), ("linking", 4)])
def test_in_a_trials_packages_only_a_constant_counts_from_the_end(package, before_first):
    def read(values, index):
        return values[-1], values[index]

    read.__module__ = f"vmtune.{package}.example"
    kernel, values = uncached_kernel(read), np.arange(1, 5)[1:]
    assert kernel(values, 1) == (4, 3)
    if numba.config.BOUNDSCHECK and package == "metrics":
        with pytest.raises(IndexError):
            kernel(values, -1)
    else:
        assert kernel(values, -1) == (4, before_first)
