import numpy as np
import pytest

from vmtune.kernels.apart import address_of, call_at
from vmtune.kernels.jit import uncached_kernel


@uncached_kernel
def add_to(totals, amount):
    if amount < 0:
        raise ValueError("negative")
    totals[0][1] += amount


@uncached_kernel
def twice(address, totals, amount):
    for _ in range(2):
        call_at(address, (totals, amount))


def test_a_kernel_that_is_called_by_its_address_writes_and_raises_as_usual():
    totals = (np.zeros(2),)
    address = address_of(add_to, totals, 0.0)
    twice(address, totals, 1.5)
    assert totals[0].tolist() == [0, 3]
    with pytest.raises(ValueError, match="negative"):
        twice(address, totals, -1.0)
