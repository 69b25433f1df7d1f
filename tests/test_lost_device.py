"""A device that fails in the middle of a run ends it with the cause, and the checkpoint serves."""

from pathlib import Path

import pytest
from systems import water
from tools import checkpoint_step, mdrun, mdrun_in_background, run, steps, wait_until

# It stands in for the OpenCL loader, and leaves all other calls to the real one.
FAILING_LOADER = r"""
#include <dlfcn.h>
#include <unistd.h>
int clWaitForEvents(unsigned count, void* events) {
  if (access("lost", F_OK) == 0) return -2;
  int (*real)(unsigned, void*) = dlsym(dlopen(REAL, RTLD_NOW), "clWaitForEvents");
  return real(count, events);
}
"""


def build_failing_loader() -> None:
    real = run(["gcc", "-print-file-name=libOpenCL.so.1"]).strip()
    Path("loader.c").write_text(FAILING_LOADER)
    # Through a library that has the real one's path as its name, the stand-in depends on that path.
    run(["gcc", "-shared", "-x", "c", "/dev/null", f"-Wl,-soname,{real}", "-o", "path.so"])
    flags = ["-shared", "-fPIC", f'-DREAL="{real}"', "-Wl,--no-as-needed"]
    run(["gcc", *flags, "loader.c", "path.so", "-o", "libOpenCL.so.1"])


def test_a_lost_device_is_named_and_the_run_continues_on_another(monkeypatch: pytest.MonkeyPatch) -> None:
    water("md", {"coulombtype": "reaction-field"})
    build_failing_loader()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()), prepend=":")
    with mdrun_in_background("-deffnm md -backend opencl -nsteps -1 -cpt 0 -nstlist 10") as process:
        wait_until(Path("md.cpt").exists, process)
        Path("lost").touch()
        assert "the device is not available" in process.communicate()[1]
        assert process.returncode == 1
    assert "the device is not available" in Path("md.log").read_text()
    assert not Path("md.gro").exists()

    stop = checkpoint_step("md.cpt")
    mdrun("-deffnm md -backend cpu -cpi -append -nsteps 25")
    assert steps("md.xtc") == list(range(0, stop + 26, 10))
