#!/usr/bin/env python3
"""Runs the conformance check, and passes if only the comparisons that no correct engine can meet have failed.

    .ci/conformance.py ../shared/conformance/check --tier core -- build/octomd mdrun -backend cpu

The check's own output and verdicts are printed unchanged. docs/validation.md has the evidence for each exception.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class KnownFault:
    """A fault of the reference. `limits` holds the step-0 measures that it spoils, and the most that it explains."""

    reason: str
    limits: dict[str, float]


ROUNDING = KnownFault(
    "the reference kinetic energy holds GROMACS's rounding noise, and GROMACS in double precision fails it too",
    {"kinetic": 5e-5},
)
RANDOM = "step 0 draws random numbers, and GROMACS with another seed fails it too"
KNOWN_FAULTS = {
    "versions/tpr-2018": ROUNDING,
    "versions/tpr-2020": ROUNDING,
    "versions/tpr-2021": ROUNDING,
    "versions/tpr-2023": ROUNDING,
    "core/v-rescale-ensemble": KnownFault(RANDOM, {"kinetic": 3e-2, "energy": 4e-3, "conserved": 4e-3, "virial": 3e-2}),
    "dynamics/sd-ensemble": KnownFault(RANDOM, {"kinetic": 3e-2, "energy": 4e-3, "virial": 6e-2}),
}


def objections(result: dict[str, Any], fault: KnownFault | None) -> list[str]:
    """What is wrong with one case's result, beyond its known fault."""
    if fault is None or not result["errors"]:
        return [] if result["ok"] else [result["text"]]
    found = []
    for measure, (error, tolerance, where) in result["errors"].items():
        if error > fault.limits.get(measure, tolerance):
            found.append(f"{measure} is {error:.2e}: {where}")
        elif measure in fault.limits and error <= tolerance:
            found.append(f"{measure} passes now, so take it off the list in {Path(__file__).name}")
    return found


def main(check: str, arguments: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "results.json"
        status = subprocess.run([check, "--json", str(report), *arguments], check=False).returncode
        if not report.exists():
            return status or 1
        results = json.loads(report.read_text())

    status = 0
    for case, result in results.items():
        fault = KNOWN_FAULTS.get(case)
        found = objections(result, fault)
        for objection in found:
            print(f"UNEXPECTED {case}: {objection}")
            status = 1
        if fault and not found:
            print(f"KNOWN FAILURE {case} ({', '.join(fault.limits)} at step 0): {fault.reason}")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]) if len(sys.argv) > 1 else __doc__)
