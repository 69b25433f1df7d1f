#!/usr/bin/env python3
"""Models one simulation on many GPUs, from reports of `octomd bench` on virtual devices of one card.

docs/scaling.md has the assumptions.
"""

import argparse
import math
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

GPUS_PER_NODE = 8
SHARE_OF_PEAK = 0.8
NVLINK_BYTES_PER_SECOND = SHARE_OF_PEAK * 450e9
NETWORK_BYTES_PER_SECOND = SHARE_OF_PEAK * 50e9
NETWORK_LATENCY = 20e-6
SECONDS_PER_MESSAGE = 1e-6
HALO_EXCHANGES = 2
EXCHANGES_OF_ALL_WITH_ALL = 4
BYTES_PER_IMPORT = 32  # a position and a force
ATOMS_PER_NM3 = 100
MESH_KERNELS = ["spread", "planes_forward", "transform_lines", "solve", "planes_back", "gather", "take_runs"]


@dataclass(frozen=True)
class Report:
    """Times are seconds for each step, and all but `alone` is of one domain."""

    gpus: int
    kernels: dict[str, float]
    alone: float
    owned: float
    halo: float
    radius: float
    bytes: float
    exchanges: float

    @property
    def mesh_bytes(self) -> float:
        return self.bytes - halo_bytes(self.owned, self.halo, self.gpus)


def halo_bytes(owned: float, halo: float, gpus: int) -> float:
    """An atom's owner is as likely to be one rank as any other."""
    return BYTES_PER_IMPORT * (owned + halo) * (gpus - 1) / gpus


def kernel_times(text: str) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)
    for name, time in re.findall(r"^ (\w+) +[\d.]+ +[\d.]+ +([\d.]+) +[\d.]+$", text, re.MULTILINE):
        seconds[name] += 1e-6 * float(time)
    return dict(seconds)


def read_report(path: Path) -> Report:
    text = path.read_text()

    def numbers(pattern: str) -> list[float]:
        found = re.search(pattern, text)
        if not found:
            raise SystemExit(f"{path} has no line like '{pattern}'; is it from `octomd bench -gpu_id 0000`?")
        return [float(group) for group in found.groups()]

    gpus = int(numbers(r"(\d+) GPUs run at")[0])
    shared, alone = text.split("The same on the first GPU alone")
    owned, halo = numbers(r"(\d+) atoms, (\d+) in its halo")
    (radius,) = numbers(r"Outer pair list: radius (\S+) nm")
    size, exchanges = numbers(r"(\d+) bytes sent in (\S+) exchanges")
    return Report(gpus, kernel_times(shared), sum(kernel_times(alone).values()), owned, halo, radius, size, exchanges)


def step_in_node(report: Report, latency: float) -> float:
    """No two kernels overlap. One that sends takes as long as its bytes need on the link, if that is longer."""
    kernels = dict(report.kernels)
    one_way = halo_bytes(report.owned, report.halo, report.gpus) / 2
    for name, size in (("post_positions", one_way), ("post_forces", one_way), ("post_runs", report.mesh_bytes)):
        kernels[name] = max(kernels.get(name, 0), size / NVLINK_BYTES_PER_SECOND)
    # The mesh's exchanges wait beside the pair kernel.
    mesh = sum(kernels.get(name, 0) for name in [*MESH_KERNELS, "post_runs"])
    waits = (report.exchanges - HALO_EXCHANGES) * latency
    return sum(kernels.values()) + HALO_EXCHANGES * latency + max(0, mesh + waits - kernels["pair_rows"])


def gain_across_nodes(report: Report, atoms: float, gpus: int) -> float:
    """For a cubic box of matter like the report's. Nothing overlaps."""
    owned = atoms / gpus
    width = (atoms / ATOMS_PER_NM3) ** (1 / 3) / math.sqrt(gpus)
    halo = owned * ((1 + 2 * report.radius / width) ** 2 - 1) / 2
    per_atom = report.alone / (report.owned * report.gpus)
    added = (sum(report.kernels.values()) - per_atom * report.owned) * max(1, halo / report.halo)
    size = halo_bytes(owned, halo, gpus) + report.mesh_bytes * owned / report.owned
    waits = report.exchanges * NETWORK_LATENCY + EXCHANGES_OF_ALL_WITH_ALL * (gpus - 1) * SECONDS_PER_MESSAGE
    return float(per_atom * atoms / (per_atom * owned + added + waits + size / NETWORK_BYTES_PER_SECOND))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", nargs="+", type=Path, metavar="FILE", help="what `octomd bench` printed")
    parser.add_argument("--latency", type=float, default=5, help="of an exchange within a node, in µs")
    arguments = parser.parse_args()
    reports = [read_report(path) for path in arguments.reports]

    print("A MODEL of one node\n| GPUs | Kernels, µs | MB sent | Step, µs | Speed over one GPU |")
    for report in reports:
        step = step_in_node(report, 1e-6 * arguments.latency)
        print(
            f"| {report.gpus} | {1e6 * sum(report.kernels.values()):.0f} | {report.bytes / 1e6:.1f}"
            f" | {1e6 * step:.0f} | {report.alone / step:.2f} |"
        )
    largest = max(reports, key=lambda report: report.gpus)
    counts = [GPUS_PER_NODE * nodes for nodes in (2, 4, 16, 64)]
    print("\nA MODEL of several nodes: the speed over one GPU\n| Atoms |", *(f"{gpus} GPUs |" for gpus in counts))
    for atoms in (1e6, 1e7, 5e7):
        print(f"| {atoms / 1e6:g} million |", *(f"{gain_across_nodes(largest, atoms, gpus):.1f} |" for gpus in counts))


if __name__ == "__main__":
    main()
