#!/usr/bin/env python3
"""Runs a command, and prints its host and GPU memory over each tenth of the run.

validation/memory_growth.py build/octomd mdrun -s md.tpr -reprod -nsteps 5000000 -cpt 0.05
"""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

SECONDS_BETWEEN_SAMPLES = 0.5
PARTS = 10


def resident_megabytes(process: int) -> float | None:
    """None once the process has ended."""
    found = re.search(r"^VmRSS:\s*(\d+) kB", Path(f"/proc/{process}/status").read_text(), re.MULTILINE)
    return int(found[1]) / 1024 if found else None


def gpu_megabytes() -> float:
    """Of all processes on all of NVIDIA's GPUs, since a container hides which process is ours."""
    if not shutil.which("nvidia-smi"):
        return 0
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return sum(map(float, subprocess.check_output(query, text=True).split()))


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    samples: list[tuple[float, float]] = []
    with subprocess.Popen(sys.argv[1:]) as process:
        while (host := resident_megabytes(process.pid)) is not None:
            samples.append((host, gpu_megabytes()))
            time.sleep(SECONDS_BETWEEN_SAMPLES)
    print("Tenth  Most host MiB  Most GPU MiB")
    for part in range(PARTS):
        if own := samples[len(samples) * part // PARTS : len(samples) * (part + 1) // PARTS]:
            print(f"{part + 1:5}  {max(host for host, _ in own):13.1f}  {max(gpu for _, gpu in own):12.0f}")
    return process.returncode


if __name__ == "__main__":
    sys.exit(main())
