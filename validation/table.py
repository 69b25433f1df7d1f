"""Estimates with their errors, and the rows that compare those of the two programs."""

import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

MOST_STANDARD_ERRORS = 3


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float

    @staticmethod
    def mean_of(independent: Iterable[float]) -> "Estimate":
        values = [float(value) for value in independent]
        return Estimate(statistics.fmean(values), statistics.stdev(values) / math.sqrt(len(values)))

    def __abs__(self) -> "Estimate":
        return Estimate(abs(self.value), self.error)

    def standard_errors_above(self, other: "Estimate") -> float:
        return (self.value - other.value) / math.hypot(self.error, other.error)

    def __str__(self) -> str:
        decimals = max(0, 1 - math.floor(math.log10(self.error)))
        return f"{self.value:.{decimals}f} ± {self.error:.{decimals}f}"


@dataclass(frozen=True)
class Output:
    """What one program wrote for a study."""

    folder: Path
    program: str

    def edr(self, run: str) -> Path:
        return self.folder / f"{run}_{self.program}.edr"


@dataclass(frozen=True)
class Row:
    name: str
    gromacs: str
    octomd: str
    difference: str
    passes: bool


def average_row(name: str, folder: Path, measure: Callable[[Output], Estimate]) -> Row:
    gromacs, octomd = measure(Output(folder, "GROMACS")), measure(Output(folder, "octomd"))
    difference = octomd.standard_errors_above(gromacs)
    return Row(name, str(gromacs), str(octomd), f"{difference:+.1f}", abs(difference) <= MOST_STANDARD_ERRORS)


def drift_row(name: str, folder: Path, measure: Callable[[Output], Estimate]) -> Row:
    """The drift may be smaller than GROMACS's by any amount."""
    gromacs, octomd = measure(Output(folder, "GROMACS")), measure(Output(folder, "octomd"))
    excess = abs(octomd).standard_errors_above(abs(gromacs))
    return Row(name, str(gromacs), str(octomd), f"{excess:+.1f}", excess <= MOST_STANDARD_ERRORS)


def theory_row(name: str, folder: Path, measure: Callable[[Output], float]) -> Row:
    """`measure` gives the distance from an exact result, in standard errors."""
    gromacs, octomd = measure(Output(folder, "GROMACS")), measure(Output(folder, "octomd"))
    return Row(
        f"{name}, standard errors from theory", f"{gromacs:.1f}", f"{octomd:.1f}", "", octomd <= MOST_STANDARD_ERRORS
    )


def markdown(rows: Iterable[Row]) -> str:
    lines = ["| | GROMACS | octomd | Difference, standard errors |", "|---|---|---|---|"]
    for row in rows:
        lines.append(
            f"| {row.name} | {row.gromacs} | {row.octomd} | {row.difference}{'' if row.passes else ' **fails**'} |"
        )
    return "\n".join(lines)
