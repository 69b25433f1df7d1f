"""A driver that is wrong gets its device refused, with the cause, and harms no other card."""

import signal
from pathlib import Path
from uuid import uuid4

import pytest
from stand_ins import build_opencl_loader
from systems import water
from tools import mdrun, mdrun_in_background, wait_until

# The variable CARD is the device's UUID, and FAULT says what is wrong with it.
LOADER = r"""
static int has(const char* fault) { return getenv("FAULT") && !strcmp(getenv("FAULT"), fault); }

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value, size_t* needed) {
  if (what != CL_DEVICE_UUID_KHR) return REAL(clGetDeviceInfo)(device, what, size, value, needed);
  if (needed) *needed = CL_UUID_SIZE_KHR;
  if (value) memcpy(value, getenv("CARD"), CL_UUID_SIZE_KHR);
  return 0;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  if (has("hangs")) fclose(fopen("hung", "w"));
  while (has("hangs")) pause();
  return REAL(clWaitForEvents)(count, events);
}

// The first thing that is read is the result of the self-check's votes and shuffles.
cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool waits, size_t first, size_t size, void* to,
                           cl_uint count, const cl_event* events, cl_event* event) {
  static int reads = 0;
  const cl_int status = REAL(clEnqueueReadBuffer)(queue, from, waits, first, size, to, count, events, event);
  if (has("votes") && reads++ == 0) memset(to, 0, size);
  return status;
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info what, size_t input_size,
                               const void* input, size_t size, void* value, size_t* needed) {
  const cl_int status = REAL(clGetKernelSubGroupInfo)(kernel, device, what, input_size, input, size, value, needed);
  if (has("narrows")) *(size_t*)value /= 2;
  return status;
}
"""
RUN = "-deffnm md -backend opencl -nsteps 0 -pairkernel rows"


@pytest.fixture(autouse=True)
def _a_new_card(_in_empty_folder: None, monkeypatch: pytest.MonkeyPatch) -> None:
    water("md", {"coulombtype": "reaction-field"})
    build_opencl_loader(LOADER)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()), prepend=":")
    monkeypatch.setenv("CARD", uuid4().hex)


def test_a_device_that_computes_wrong_forces_is_refused() -> None:
    """Its compiler gets one coefficient of the Ewald correction wrong."""
    printed = mdrun(RUN, status=1, env={"OCTOMD_KERNEL_DEFINES": "OPT_POLYNOMIAL_2=0.0f"})
    assert "it fails the self-check, in which a force is off by" in printed
    assert not Path("md.log").exists()


def test_only_a_pass_is_remembered_and_only_for_that_card() -> None:
    complaint = "votes and shuffles do not act on sub-groups of 8"
    assert complaint in mdrun(RUN, status=1, env={"FAULT": "votes"})
    mdrun(RUN)
    assert complaint in mdrun(RUN, status=1, env={"FAULT": "votes", "CARD": uuid4().hex})
    mdrun(RUN, env={"OCTOMD_SELF_CHECK_SECONDS": "never read, since there is no check"})


def test_a_kernel_that_got_another_width_is_refused_with_the_cause() -> None:
    printed = mdrun(RUN, status=1, env={"FAULT": "narrows"})
    assert "gave try_subgroups in engine/self_check.kernel sub-groups of 4, and not of 8" in printed
    assert "OCTOMD_SUBGROUP_WIDTH=4" in printed


def test_a_driver_that_hangs_is_given_up() -> None:
    printed = mdrun(RUN, status=1, env={"FAULT": "hangs", "OCTOMD_SELF_CHECK_SECONDS": "2"})
    assert "it fails the self-check, in which its work does not finish within 2 s" in printed


def test_one_sigterm_ends_a_self_check_that_hangs(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FAULT", "hangs")
    with mdrun_in_background(RUN) as process:
        wait_until(Path("hung").exists, process)
        process.send_signal(signal.SIGTERM)
        assert "a signal stopped the run before its first step" in process.communicate()[1]
        assert process.returncode == 1
    assert not Path("md.log").exists()
