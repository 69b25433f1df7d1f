"""Runs one input with octomd and with GROMACS, and reads what they write. It needs only NumPy."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Settings = Mapping[str, object]

ROOT = Path(__file__).resolve().parents[1]


class Failure(RuntimeError):
    """A command did not end well."""


def call(command: list[str], folder: Path, answer: str = "", env: Mapping[str, str] | None = None) -> str:
    """Returns the command's standard output."""
    done = subprocess.run(
        command, cwd=folder, input=answer, env={**os.environ, **(env or {})}, capture_output=True, text=True
    )
    if done.returncode != 0:
        raise Failure(f"{shlex.join(command)} ended with {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


@dataclass(frozen=True)
class Engine:
    """An mdrun command with the flags that all its runs share."""

    name: str
    command: list[str]
    env: Mapping[str, str] = field(default_factory=dict)

    def run(self, tpr: Path, flags: str = "", label: str = "") -> Path:
        """Writes beside the input. Returns the energy file, whose name the other files share."""
        name = "_".join(filter(None, [tpr.stem, self.name, label]))
        call([*self.command, "-s", tpr.name, "-deffnm", name, "-nobackup", *flags.split()], tpr.parent, env=self.env)
        return tpr.with_name(f"{name}.edr")


def ns_per_day(edr: Path) -> float:
    """The speed in the log of a run."""
    return float(re.findall(r"^Performance:\s+(\S+)", edr.with_suffix(".log").read_text(), re.MULTILINE)[-1])


@dataclass(frozen=True)
class Lab:
    """The two engines, GROMACS's tools and a folder to work in."""

    folder: Path
    gmx_path: str
    octomd: Engine
    gromacs: Engine

    def gmx(self, words: str, answer: str = "") -> str:
        return call([self.gmx_path, "-quiet", "-nobackup", *words.split()], self.folder, answer)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def grompp(self, name: str, settings: Settings, words: str) -> Path:
        self.write(f"{name}.mdp", "".join(f"{key} = {value}\n" for key, value in settings.items()))
        self.gmx(f"grompp -f {name}.mdp -po {name}_all.mdp -o {name}.tpr {words}")
        return self.folder / f"{name}.tpr"

    def series(self, edr: Path, term: str) -> NDArray[np.float64]:
        """Rows of time and value, for one term as `gmx energy` names it."""
        table = edr.with_name(f"{edr.stem}_{term}.xvg")
        self.gmx(f"energy -f {edr.name} -o {table.name} -dp -xvg none", f"{term}\n\n")
        return np.loadtxt(table, ndmin=2)


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--octomd", default=str(ROOT / "build/octomd"), help="the octomd program")
    parser.add_argument("--gmx", default="gmx", help="the GROMACS program")
    parser.add_argument("--octomd-flags", default="", help='for its mdrun, as in --octomd-flags="-backend cpu"')
    parser.add_argument("--gmx-flags", default="", help="for its mdrun")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work in this folder, and leave the files there")
    return parser


def find_program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise SystemExit(f"cannot run {name}")
    return os.path.abspath(path)


@contextmanager
def open_lab(arguments: argparse.Namespace) -> Iterator[Lab]:
    """From the arguments of make_parser."""
    octomd, gmx = find_program(arguments.octomd), find_program(arguments.gmx)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        try:
            yield Lab(
                folder,
                gmx,
                Engine("octomd", [octomd, "mdrun", *arguments.octomd_flags.split()]),
                Engine("GROMACS", [gmx, "mdrun", "-ntmpi", "1", *arguments.gmx_flags.split()]),
            )
        except Failure as failure:
            raise SystemExit(str(failure)) from None
