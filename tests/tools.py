"""Runs octomd and the GROMACS tools, and reads what they write."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from MDAnalysis.lib.formats.libmdaxdr import TRRFile, XTCFile
from numpy.typing import NDArray

Array = NDArray[np.float64]

ROOT = Path(__file__).resolve().parents[1]
OCTOMD = str(Path(os.environ.get("OCTOMD", ROOT / "build" / "octomd")).resolve())
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n"]
TIMEOUT_SECONDS = 600


def run(
    command: list[str],
    status: int = 0,
    answer: str = "",
    env: Mapping[str, str] | None = None,
    seconds: int = TIMEOUT_SECONDS,
) -> str:
    """Returns all that the command printed. It must end with the given status."""
    done = subprocess.run(
        command,
        input=answer,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env={**os.environ, **(env or {})},
        timeout=seconds,
        check=False,
    )
    assert done.returncode == status, f"{' '.join(command)} ended with {done.returncode}:\n{done.stdout}"
    return done.stdout


def code_blocks(page: str) -> list[tuple[str, str]]:
    """The language and the text of each, for a page of the manual."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def gmx(words: str, answer: str = "") -> str:
    return run(["gmx", "-quiet", "-nobackup", *words.split()], answer=answer)


def gmx_mdrun(words: str) -> str:
    return gmx(f"mdrun -nt 1 {words}")


def mdrun_command(words: str) -> list[str]:
    return [OCTOMD, "mdrun", "-notunepme", *words.split()]


def mdrun(words: str, status: int = 0, env: Mapping[str, str] | None = None) -> str:
    return run(mdrun_command(words), status, env=env)


@contextmanager
def mdrun_in_background(words: str) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(mdrun_command(words), stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition: Callable[[], bool], process: "subprocess.Popen[str]") -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert process.poll() is None, process.communicate()[1]
        assert time.monotonic() < deadline
        time.sleep(0.01)


def table(name: str) -> Array:
    return np.loadtxt(name, comments=("#", "@"), ndmin=2)


def run_in_two_parts(programs: str, words: str, steps: int) -> None:
    """`programs` names the one that stops after so many steps, and the one that continues: "gmx, octomd"."""
    first, second = (mdrun if name == "octomd" else gmx_mdrun for name in programs.split(", "))
    first(f"{words} -nsteps {steps}")
    second(f"{words} -cpi")


def size_of(name: str) -> int:
    return Path(name).stat().st_size if Path(name).exists() else 0


def all_files() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@dataclass
class Frame:
    step: int
    box: Array
    positions: Array | None
    velocities: Array | None = None
    forces: Array | None = None


def frames(name: str) -> list[Frame]:
    """Reads an .xtc or .trr file with MDAnalysis."""
    if name.endswith(".xtc"):
        with XTCFile(name) as xtc:
            return [Frame(f.step, f.box, f.x) for f in xtc]
    with TRRFile(name) as trr:
        return [
            Frame(f.step, f.box, f.x if f.hasx else None, f.v if f.hasv else None, f.f if f.hasf else None) for f in trr
        ]


def steps(name: str) -> list[int]:
    return [frame.step for frame in frames(name)]


def largest_gap(a: Frame, b: Frame) -> float:
    """The largest difference in any coordinate, up to whole vectors of a rectangular box."""
    assert a.positions is not None and b.positions is not None
    gap, sides = a.positions - b.positions, np.diag(a.box)
    return float(np.abs(gap - sides * np.rint(gap / sides)).max())


@dataclass
class EnergyTerm:
    times: Array
    values: Array
    average: float
    deviation: float


def energy(name: str, term: str) -> EnergyTerm:
    """Reads one term of an .edr file with `gmx energy`."""
    printed = gmx(f"energy -f {name} -o term.xvg", answer=f"{term}\n\n")
    row = re.search(r"^Energy +Average.*\n-+\n.{24}\s*(\S+)\s+\S+\s+(\S+)", printed, re.MULTILINE)
    assert row, printed
    table = np.loadtxt("term.xvg", comments=("#", "@"), ndmin=2)
    return EnergyTerm(table[:, 0], table[:, 1], float(row[1]), float(row[2]))


def energy_names(name: str) -> list[str]:
    names = re.findall(r"^ +\d+  (.+?) +\(.*\)$", gmx(f"dump -e {name}"), re.MULTILINE)
    assert "Potential" in names
    return names


def checkpoint_step(name: str) -> int:
    found = re.search(r"^step = (\d+)$", gmx(f"dump -cp {name}"), re.MULTILINE)
    assert found
    return int(found[1])


def assert_same_run(name: str, reference: str) -> None:
    """Rounding errors grow too little in so few steps to hide a variable that was lost."""
    assert steps(f"{name}.xtc") == steps(f"{reference}.xtc")
    assert steps(f"{name}.trr") == steps(f"{reference}.trr")
    assert largest_gap(frames(f"{name}.trr")[-1], frames(f"{reference}.trr")[-1]) < 1e-4
    for term, tolerance in (("Conserved-En.", 1.0), ("Temperature", 0.05), ("Volume", 1e-4)):
        got, wanted = energy(f"{name}.edr", term), energy(f"{reference}.edr", term)
        assert got.times == pytest.approx(wanted.times)
        assert got.values == pytest.approx(wanted.values, abs=tolerance)
        assert got.average == pytest.approx(wanted.average, abs=tolerance)
