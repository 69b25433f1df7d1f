"""A device that fails in the middle of a run ends it with the cause, and the checkpoint serves."""

import re
from pathlib import Path

import pytest
from stand_ins import build_opencl_loader
from systems import water
from tools import checkpoint_step, mdrun, mdrun_in_background, steps, wait_until

FAILING_LOADER = r"""
cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  return access("lost", F_OK) == 0 ? CL_DEVICE_NOT_AVAILABLE : REAL(clWaitForEvents)(count, events);
}
"""


@pytest.mark.parametrize("devices", ["0", "0,0"])
def test_a_lost_device_is_named_and_the_run_continues_on_another(devices: str, monkeypatch: pytest.MonkeyPatch) -> None:
    water("md", {"coulombtype": "reaction-field"})
    build_opencl_loader(FAILING_LOADER)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()), prepend=":")
    with mdrun_in_background(f"-deffnm md -backend opencl -gpu_id {devices} -nsteps -1 -cpt 0 -nstlist 10") as process:
        wait_until(Path("md.cpt").exists, process)
        Path("lost").touch()
        assert "the device is not available" in process.communicate()[1]
        assert process.returncode == 1
    assert re.search("the device is not available|another domain has failed", Path("md.log").read_text())
    assert not Path("md.gro").exists()

    stop = checkpoint_step("md.cpt")
    mdrun("-deffnm md -backend cpu -cpi -append -nsteps 25")
    assert steps("md.xtc") == list(range(0, stop + 26, 10))
