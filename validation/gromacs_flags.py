"""Searches for the flags with which GROMACS is fastest, one flag at a time."""

import os
from pathlib import Path

from programs import Engine, Failure, Lab, ns_per_day


def choices_for(lab: Lab, tpr: Path, on_gpu: bool) -> dict[str, list[str]]:
    """The first value of each is where the search starts. "auto" is the GPU wherever GROMACS can use it."""
    cpus = len(os.sched_getaffinity(0))
    if not on_gpu:
        return {"-nb": ["cpu"], "-ntomp": [str(min(cpus, 64))], "-nstlist": ["40", "20", "80"]}
    choices = {
        "-nb": ["gpu"],
        "-nbfe": ["gpu", "cpu"],
        "-update": ["auto", "cpu"],
        "-bonded": ["gpu", "cpu"],
        "-pme": ["gpu", "cpu"],
        "-ntomp": list(dict.fromkeys(str(min(cpus, count)) for count in (8, 16, 4))),
        "-nstlist": ["200", "100", "300"],
    }
    settings = lab.gmx(f"dump -s {tpr.name}")
    if "free-energy                    = no" in settings:
        del choices["-nbfe"]
    if "coulombtype                    = PME" not in settings:
        del choices["-pme"]
    return choices


def tuned_gromacs(lab: Lab, tpr: Path, timing: str, on_gpu: bool) -> tuple[Engine, float, str]:
    """Returns the engine with the best flags, its ns/day, and those flags."""

    def measure(flags: dict[str, str]) -> tuple[Engine, float, str]:
        words = " ".join(f"{flag} {value}" for flag, value in flags.items())
        command = [*lab.gromacs.command, "-notunepme", "-pin", "on", *words.split()]
        engine = Engine(lab.gromacs.name, command, {"GMX_CUDA_GRAPH": "1", "OMP_NUM_THREADS": flags["-ntomp"]})
        try:
            speed = ns_per_day(engine.run(tpr, timing))
        except Failure:  # It refuses some combinations.
            speed = 0
        print(f"  {speed:8.1f}  {words}", flush=True)
        return engine, speed, words

    choices = choices_for(lab, tpr, on_gpu)
    best_flags = {flag: values[0] for flag, values in choices.items()}
    best = measure(best_flags)
    for flag, values in choices.items():
        for value in values[1:]:
            if (tried := measure(best_flags | {flag: value}))[1] > best[1]:
                best, best_flags[flag] = tried, value
    if best[1] == 0:
        raise Failure(f"GROMACS ran {tpr.name} with none of the flags{'; does it have a GPU?' if on_gpu else ''}")
    return best
