#!/usr/bin/env python3
"""Times one input on this machine's cores, as threads and as MPI ranks, and models it on many GPUs.

The model takes the traffic and the time of dealing out atoms from the run with the most ranks. docs/scaling.md has its
assumptions.
"""

import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from programs import Engine, Lab, make_parser, open_lab

GPU_SECONDS_PER_ATOM = 0.70e-9
SHORTEST_GPU_STEP = 18e-6
HALO_BYTES_PER_ATOM = 32
HALO_MESSAGES = 26
EXCHANGES = 6
SECONDS_PER_EXCHANGE = 20e-6
SECONDS_PER_MESSAGE = 1e-6
BYTES_PER_SECOND = 25e9
GPU_SEARCH_INTERVAL = 200


@dataclass(frozen=True)
class Run:
    """What the log says. Atoms and traffic are the means of a rank."""

    ranks: int
    seconds_per_step: float
    owned: float = 0
    imported: float = 0
    messages: float = 0
    bytes: float = 0
    waiting_share: float = 0
    dealing_share: float = 0
    search_interval: float = 0


def numbers(pattern: str, log: str) -> list[float]:
    found = re.search(pattern, log)
    if not found:
        raise SystemExit(f"the log has no line like '{pattern}'")
    return [float(group) for group in found.groups()]


def measure(lab: Lab, tpr: Path, launcher: list[str], ranks: int, flags: str) -> Run:
    start = [*launcher, "-n", str(ranks)] if ranks > 1 else []
    log = Engine(str(ranks), [*start, *lab.octomd.command]).run(tpr, flags).with_suffix(".log").read_text()
    seconds = numbers(r"Performance: +\S+ +\S+ +(\S+)", log)[0] / 1000
    if ranks == 1:
        return Run(ranks, seconds)
    traffic = numbers(r"(\d+) atoms owned and (\d+) imported; (\S+) messages, (\d+) bytes", log)
    shares = numbers(r"took (\S+)% of the time, and dealing out atoms (\S+)%", log)
    return Run(ranks, seconds, *traffic, *(share / 100 for share in shares), *numbers(r"searched every (\d+)", log))


def modelled_step(run: Run, atoms: float, gpus: int) -> float:
    """Seconds. The halo grows as the surface of a domain, and the mesh's traffic as its volume."""
    growth = atoms / gpus / run.owned
    imported = run.imported * growth ** (2 / 3)
    traffic = HALO_BYTES_PER_ATOM * imported + (run.bytes - HALO_BYTES_PER_ATOM * run.imported) * growth
    messages = HALO_MESSAGES + 2 * (gpus - 1) + 2 * gpus ** (2 / 3)
    dealing = run.dealing_share * run.seconds_per_step * run.search_interval * growth
    return float(
        max(GPU_SECONDS_PER_ATOM * atoms / gpus, SHORTEST_GPU_STEP)
        + EXCHANGES * SECONDS_PER_EXCHANGE
        + messages * SECONDS_PER_MESSAGE
        + traffic / BYTES_PER_SECOND
        + dealing / GPU_SEARCH_INTERVAL
    )


def print_model(run: Run) -> None:
    gpu_counts = (8, 32, 128, 512)
    print("\nA MODEL of the speed on so many H100s, over that on one")
    print("| Atoms |", " | ".join(map(str, gpu_counts)), "|")
    for atoms in (1e6, 1e7, 5e7):
        gains = (GPU_SECONDS_PER_ATOM * atoms / modelled_step(run, atoms, gpus) for gpus in gpu_counts)
        print(f"| {atoms / 1e6:g} million |", " | ".join(f"{gain:.1f}" for gain in gains), "|")


def main() -> None:
    cores = len(os.sched_getaffinity(0))
    parser = make_parser(__doc__)
    parser.add_argument("input", metavar="FILE", help="a .tpr file")
    parser.add_argument("--ranks", type=int, nargs="+", default=[max(cores // 4, 2), max(cores, 2)])
    parser.add_argument("--steps", type=int, default=1000, help="the second half is timed")
    parser.add_argument("--repeat", type=int, default=1, help="alternating runs; the median counts")
    parser.add_argument("--mpirun", default="mpirun --bind-to none", help="octomd pins its threads itself")
    parser.set_defaults(gmx="true")  # GROMACS has no part in this.
    arguments = parser.parse_args()

    with open_lab(arguments) as lab:
        tpr = Path(shutil.copy(arguments.input, lab.folder / "run.tpr"))
        flags = f"-backend cpu -nsteps {arguments.steps} -resethway -noconfout"
        launcher = shlex.split(arguments.mpirun)
        rounds = [
            [measure(lab, tpr, launcher, ranks, flags) for ranks in [1, *arguments.ranks]]
            for _ in range(arguments.repeat)
        ]
    for runs in rounds:
        print("ms/step:", *(f"{1000 * run.seconds_per_step:.2f}" for run in runs))
    runs = [sorted(same, key=lambda run: run.seconds_per_step)[len(same) // 2] for same in zip(*rounds, strict=True)]
    print("| Ranks x threads | ms/step | Speed | Imported atoms | Messages | MB | Waiting | Dealing |")
    for run in runs:
        print(
            f"| {run.ranks} x {cores // run.ranks} | {1000 * run.seconds_per_step:.2f}"
            f" | {runs[0].seconds_per_step / run.seconds_per_step:.0%} | {run.imported:,.0f} | {run.messages:.0f}"
            f" | {run.bytes / 1e6:.2f} | {run.waiting_share:.0%} | {run.dealing_share:.0%} |"
        )
    print_model(max(runs, key=lambda run: run.ranks))


if __name__ == "__main__":
    main()
