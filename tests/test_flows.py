"""Flows that measure a viscosity: a cosine acceleration, and a deforming box."""

import numpy as np
import pytest
from systems import THERMOSTAT, Settings, water, well
from tools import energy, energy_names, frames, gmx_mdrun, mdrun, run_in_two_parts

EVERY_STEP: Settings = {"nstcalcenergy": 1, "nstenergy": 1, "verlet_buffer_tolerance": 1e-6, "tcoupl": "berendsen"}


def assert_alike(tolerances: dict[str, float], start: int = 0) -> None:
    assert energy_names("ours.edr") == energy_names("theirs.edr")
    for term, tolerance in tolerances.items():
        wanted = energy("theirs.edr", term).values[start:]
        assert energy("ours.edr", term).values[start:] == pytest.approx(wanted, abs=tolerance), term


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_a_cosine_acceleration_drives_the_flow_of_gromacs(backend: str) -> None:
    water(settings=THERMOSTAT | EVERY_STEP | {"cos_acceleration": 0.5})
    gmx_mdrun("-s md -deffnm theirs")
    run_in_two_parts("octomd, octomd", f"-s md -deffnm ours -backend {backend}", 20)
    # GROMACS takes the flow of the step before from the velocities, and none at first.
    assert_alike({"2CosZ*Vel-X": 2e-4, "Potential": 0.5, "Temperature": 0.3}, start=2)
    assert np.ptp(energy("ours.edr", "2CosZ*Vel-X").values) > 0.03
    assert energy("ours.edr", "1/Viscosity").average == pytest.approx(energy("theirs.edr", "1/Viscosity").average, 0.01)


@pytest.mark.parametrize("programs", ["octomd, octomd", "gmx, octomd", "octomd, gmx"])
def test_atoms_in_a_deforming_box_follow_gromacs(programs: str) -> None:
    shear: Settings = {"deform": "0.05 0 0.02 0.3 0.1 0", "deform_init_flow": "yes", "nsteps": 100, "nstlog": 100}
    well("md", EVERY_STEP | shear | {"tcoupl": "no"})
    gmx_mdrun("-s md -deffnm theirs")
    run_in_two_parts(programs, "-s md -deffnm ours", 40)
    assert_alike({"Box-YX": 1e-5, "Volume": 1e-4, "Potential": 0.02, "Vir-XY": 0.05})


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_sheared_water_gains_the_work_of_its_stress_while_the_box_flips(backend: str) -> None:
    speed = 4
    shear: Settings = {"deform": f"0 0 0 {speed} 0 0", "deform_init_flow": "yes", "comm_mode": "none"}
    water(
        settings=shear | {"nsteps": 600, "dt": 0.001, "nstcalcenergy": 2, "nstenergy": 2, "rcoulomb": 0.7, "rvdw": 0.7}
    )
    mdrun(f"-deffnm md -backend {backend}")
    stress, total = energy("md.edr", "Pres-XY"), energy("md.edr", "Total-Energy").values
    box = frames("md.trr")[-1].box
    work = -np.trapezoid(stress.values, stress.times) / 16.6054 * np.linalg.det(box) * speed / box[1, 1]
    assert box[1, 0] == pytest.approx(0.6 * speed - box[0, 0], abs=1e-4)
    assert work > 400
    assert total[-1] - total[0] == pytest.approx(work, abs=25)  # The starting structure settles by 13 kJ/mol.
