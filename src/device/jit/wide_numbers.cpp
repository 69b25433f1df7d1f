#include "device/jit/wide_numbers.h"

#include "device/environment.h"

namespace octomd {

WideNumbers WideNumbers::masked() const {
  WideNumbers left = *this;
  for (const std::string& feature : environment_list("OCTOMD_DEVICE_LACKS")) {
    if (feature != "fp64" && feature != "atomic64") {
      throw Error(ErrorKind::usage, text("OCTOMD_DEVICE_LACKS names '{}'", feature), "list fp64, atomic64 or both");
    }
    (feature == "fp64" ? left.has_doubles : left.has_atomics) = false;
  }
  return left;
}

std::string WideNumbers::flags() const {
  return text("{}{}", has_doubles ? "" : " -DSOFT_DOUBLES=1 -cl-single-precision-constant",
              has_atomics ? "" : " -DNARROW_ATOMICS=1");
}

}  // namespace octomd
