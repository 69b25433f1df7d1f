#include "device/opencl/api.h"

#include "base/error.h"
#include "base/text.h"

namespace octomd::opencl {
namespace {

const char* meaning(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
      return ", the device is not available";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return ", the device is out of memory";
    case CL_OUT_OF_RESOURCES:
      return ", the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY:
      return ", the host is out of memory";
    case CL_INVALID_WORK_GROUP_SIZE:
      return ", the work-group is too large";
    default:
      return "";
  }
}

}  // namespace

const Api& cl() {
  static const Api api;
  return api;
}

void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  throw Error(ErrorKind::device, text("OpenCL could not {} (error {}{})", action, status, meaning(status)));
}

}  // namespace octomd::opencl
