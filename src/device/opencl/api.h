#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "base/shared_library.h"

namespace octomd::opencl {

/// The functions of the OpenCL loader.
struct Api {
  SharedLibrary library{{"libOpenCL.so.1"}, "the OpenCL loader", "install the package ocl-icd-libopencl1"};

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define OCTOMD_OPENCL_FUNCTION(name) decltype(&cl##name) name = library.require("cl" #name)
  OCTOMD_OPENCL_FUNCTION(GetPlatformIDs);
  OCTOMD_OPENCL_FUNCTION(GetPlatformInfo);
  OCTOMD_OPENCL_FUNCTION(GetDeviceIDs);
  OCTOMD_OPENCL_FUNCTION(GetDeviceInfo);
  OCTOMD_OPENCL_FUNCTION(CreateContext);
  OCTOMD_OPENCL_FUNCTION(ReleaseContext);
  OCTOMD_OPENCL_FUNCTION(CreateCommandQueue);
  OCTOMD_OPENCL_FUNCTION(ReleaseCommandQueue);
  OCTOMD_OPENCL_FUNCTION(CreateBuffer);
  OCTOMD_OPENCL_FUNCTION(ReleaseMemObject);
  OCTOMD_OPENCL_FUNCTION(CreateProgramWithSource);
  OCTOMD_OPENCL_FUNCTION(CreateProgramWithBinary);
  OCTOMD_OPENCL_FUNCTION(BuildProgram);
  OCTOMD_OPENCL_FUNCTION(GetProgramInfo);
  OCTOMD_OPENCL_FUNCTION(GetProgramBuildInfo);
  OCTOMD_OPENCL_FUNCTION(ReleaseProgram);
  OCTOMD_OPENCL_FUNCTION(CreateKernel);
  OCTOMD_OPENCL_FUNCTION(GetKernelInfo);
  OCTOMD_OPENCL_FUNCTION(GetKernelArgInfo);
  OCTOMD_OPENCL_FUNCTION(GetKernelWorkGroupInfo);
  OCTOMD_OPENCL_FUNCTION(SetKernelArg);
  OCTOMD_OPENCL_FUNCTION(ReleaseKernel);
  OCTOMD_OPENCL_FUNCTION(EnqueueNDRangeKernel);
  OCTOMD_OPENCL_FUNCTION(EnqueueFillBuffer);
  OCTOMD_OPENCL_FUNCTION(EnqueueWriteBuffer);
  OCTOMD_OPENCL_FUNCTION(EnqueueReadBuffer);
  OCTOMD_OPENCL_FUNCTION(EnqueueCopyBuffer);
  OCTOMD_OPENCL_FUNCTION(EnqueueMapBuffer);
  OCTOMD_OPENCL_FUNCTION(EnqueueUnmapMemObject);
  OCTOMD_OPENCL_FUNCTION(EnqueueMarkerWithWaitList);
  OCTOMD_OPENCL_FUNCTION(EnqueueBarrierWithWaitList);
  OCTOMD_OPENCL_FUNCTION(WaitForEvents);
  OCTOMD_OPENCL_FUNCTION(GetEventProfilingInfo);
  OCTOMD_OPENCL_FUNCTION(ReleaseEvent);
  OCTOMD_OPENCL_FUNCTION(Flush);
  OCTOMD_OPENCL_FUNCTION(Finish);
#undef OCTOMD_OPENCL_FUNCTION
  /// Null before OpenCL 2.1.
  cl_int (*GetKernelSubGroupInfo)(cl_kernel, cl_device_id, cl_uint, std::size_t, const void*, std::size_t, void*,
                                  std::size_t*) = library.find("clGetKernelSubGroupInfo");
};

/// Loads the library on first use.
const Api& cl();

/// Throws "OpenCL could not <action>" unless the status is success.
void check(cl_int status, const char* action);

struct Release {
  void operator()(cl_context object) const { cl().ReleaseContext(object); }
  void operator()(cl_command_queue object) const { cl().ReleaseCommandQueue(object); }
  void operator()(cl_mem object) const { cl().ReleaseMemObject(object); }
  void operator()(cl_program object) const { cl().ReleaseProgram(object); }
  void operator()(cl_kernel object) const { cl().ReleaseKernel(object); }
  void operator()(cl_event object) const { cl().ReleaseEvent(object); }
};

template <typename Object>
using Owned = std::unique_ptr<std::remove_pointer_t<Object>, Release>;

/// Calls a clCreate* function, whose last parameter is its status.
template <typename Function, typename... Args>
auto create(const char* action, Function function, Args... arguments) {
  cl_int status = CL_SUCCESS;
  auto* object = function(arguments..., &status);
  check(status, action);
  return Owned<decltype(object)>(object);
}

/// These call a clGet*Info function. What it does not know is zero or empty.
template <typename T, typename Function, typename... Args>
T query(Function function, Args... arguments) {
  T value{};
  function(arguments..., sizeof value, &value, nullptr);
  return value;
}

template <typename T, typename Function, typename... Args>
std::vector<T> query_list(Function function, Args... arguments) {
  std::size_t bytes = 0;
  if (function(arguments..., 0, nullptr, &bytes) != CL_SUCCESS) return {};
  std::vector<T> values(bytes / sizeof(T));
  function(arguments..., bytes, values.data(), nullptr);
  return values;
}

template <typename Function, typename... Args>
std::string query_text(Function function, Args... arguments) {
  std::vector<char> characters = query_list<char>(function, arguments...);
  characters.push_back('\0');
  return characters.data();
}

}  // namespace octomd::opencl
