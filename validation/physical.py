#!/usr/bin/env python3
"""Samples water and a bilayer with octomd and GROMACS, and prints the table of docs/validation.md.

With --keep, the stages can be taken one by one. `run` needs only NumPy and the two mdrun commands, so the .tpr files
can be carried to another machine and the outputs back.
"""

import importlib
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from programs import make_parser, open_lab
from table import Row, markdown

# Modules with prepare(lab), which leaves the .tpr files to be run, and analyse(folder), which returns rows.
STUDIES = ["water", "bilayer"]
STAGES = ["prepare", "run", "analyse"]


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--stage", action="append", choices=STAGES, help="may be repeated; the default is all")
    parser.add_argument("--study", action="append", choices=STUDIES, help="may be repeated; the default is all")
    parser.add_argument("--jobs", type=int, default=1, help="runs side by side")
    arguments = parser.parse_args()
    stages = arguments.stage or STAGES
    rows: list[Row] = []
    with open_lab(arguments) as lab, ThreadPoolExecutor(arguments.jobs) as pool:
        folders = [lab.folder / study for study in arguments.study or STUDIES]
        if "prepare" in stages:
            for folder in folders:
                folder.mkdir(exist_ok=True)
                importlib.import_module(folder.name).prepare(replace(lab, folder=folder))
        if "run" in stages:
            inputs = [tpr for folder in folders for tpr in sorted(folder.glob("*.tpr"))]
            for run in [pool.submit(engine.run, tpr) for engine in (lab.gromacs, lab.octomd) for tpr in inputs]:
                run.result()
        if "analyse" in stages:
            rows = [row for folder in folders for row in importlib.import_module(folder.name).analyse(folder)]
            print(markdown(rows))
    return 0 if all(row.passes for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
