"""Spreads a protein's radius of gyration over a weighted ensemble, whose walkers take turns in one simulation.

Usage: python weighted_ensemble.py FILE.tpr [ROUNDS [STEPS]]
The input needs a thermostat that draws random numbers, or copies of a walker would part only by rounding.
"""

import sys
import time
from dataclasses import dataclass, replace

import numpy as np
import octomd

WALKERS = 20
BIN_WIDTH = 0.005  # nm


@dataclass(frozen=True)
class Walker:
    snapshot: octomd.Snapshot
    weight: float
    radius: float = 0


def resample(walkers: list[Walker], random: np.random.Generator) -> list[Walker]:
    """Gives each occupied bin an equal share of the walkers. A bin keeps its weight, so nothing is biased."""
    bins: dict[int, list[Walker]] = {}
    for walker in walkers:
        bins.setdefault(int(walker.radius / BIN_WIDTH), []).append(walker)
    chosen: list[Walker] = []
    for members, places in zip(bins.values(), np.array_split(np.arange(WALKERS), len(bins)), strict=True):
        weights = np.array([member.weight for member in members])
        for index in random.choice(len(members), len(places), p=weights / weights.sum()):
            chosen.append(replace(members[index], weight=weights.sum() / len(places)))
    return chosen


def main(path: str, rounds: int = 10, steps: int = 500) -> None:
    source = octomd.Input(path)
    carbons = np.flatnonzero(source.atoms().names == "CA")
    simulation = octomd.Simulation(source)

    def radius() -> float:
        frame = simulation.frame(octomd.Fields.POSITIONS)
        # Neighbours along the chain are much closer than half the box, which makes it whole.
        links = np.diff(frame.positions[carbons], axis=0, prepend=0) @ np.linalg.inv(frame.box)
        chain = np.cumsum(links - np.rint(links), axis=0) @ frame.box
        return float(np.sqrt(chain.var(axis=0).sum()))

    def advance(walker: Walker) -> Walker:
        unused_step = simulation.step
        simulation.restore(walker.snapshot)
        simulation.set_step(unused_step)  # Random numbers follow from the step.
        simulation.run(steps)
        return Walker(simulation.snapshot(), walker.weight, radius())

    simulation.run(steps)  # It compiles the kernels.
    started = time.perf_counter()
    simulation.run(WALKERS * steps)
    plain_seconds = time.perf_counter() - started

    walkers, random = [Walker(simulation.snapshot(), 1 / WALKERS)] * WALKERS, np.random.default_rng(1)
    started = time.perf_counter()
    for number in range(1, rounds + 1):
        walkers = resample([advance(walker) for walker in walkers], random)
        radii, weights = [walker.radius for walker in walkers], [walker.weight for walker in walkers]
        print(f"round {number}: {min(radii):.3f} to {max(radii):.3f} nm, mean {np.dot(radii, weights):.3f} nm")
    print(f"{100 * rounds * plain_seconds / (time.perf_counter() - started):.0f}% of the speed of a plain run")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
