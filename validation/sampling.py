"""What the studies share: a relaxed start, time series from a run's files, and estimates from blocks of them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pyedr
from numpy.typing import NDArray
from programs import Lab, Settings
from table import Estimate

Array = NDArray[np.float64]

BOLTZMANN = 0.0083144626  # kJ/mol/K
BAR_NM3 = 0.0602214076  # kJ/mol
BLOCKS = 12


def relax(lab: Lab, name: str, settings: Settings, words: str) -> None:
    """Makes the starting structure NAME.gro with GROMACS, and leaves no .tpr to be sampled."""
    tpr = lab.grompp(name, settings, words)
    lab.gmx(f"mdrun -nt 1 -nb cpu -deffnm {name}")
    tpr.unlink()


def equilibrated(series: Array) -> Array:
    return series[len(series) // 10 :]


@cache
def energies(edr: Path) -> dict[str, Array]:
    return {name: equilibrated(values) for name, values in pyedr.edr_to_dict(str(edr)).items()}


def over_blocks(series: Array, statistic: Callable[[Array], float] = np.mean) -> Estimate:
    """The series must be so long that its blocks are independent."""
    return Estimate.mean_of(statistic(block) for block in np.array_split(series, BLOCKS))


def drift(edr: Path, term: str, atoms: int) -> Estimate:
    """In 1e-6 kJ/mol/ps per atom. The energy also walks at random, which the error of one fit would overlook."""
    terms = energies(edr)
    series = np.c_[terms["Time"], terms[term] * 1e6 / atoms]
    return over_blocks(series, lambda block: np.polyfit(block[:, 0], block[:, 1], 1)[0])
