#include "device/cuda/generation.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "device/environment.h"

namespace octomd::cuda {

int carved_out_bytes(int most_bytes) {
  // The driver rounds up to one of the splits that the hardware has.
  for (const int kilobytes : {32, 64, 100, 132, 164, 196}) {
    if (kilobytes * 1024 >= most_bytes / 100 * shared_memory_percent) return std::min(kilobytes * 1024, most_bytes);
  }
  return most_bytes;
}

bool acts_as_sm_80() {
  const std::optional<std::string> value = environment("OCTOMD_CUDA_AS");
  if (!value || *value == "sm_80") return value.has_value();
  throw Error(ErrorKind::usage, text("OCTOMD_CUDA_AS is '{}'", *value), "set it to sm_80, or leave it unset");
}

}  // namespace octomd::cuda
