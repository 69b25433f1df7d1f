#include "device/hip/rocm.h"

#include "base/text.h"
#include "device/environment.h"

namespace octomd::hip {
namespace {

/// The empty one stands for the loader's path.
std::vector<std::string> rocm_folders() {
  if (const auto chosen = environment("OCTOMD_HIP_LIBRARY_DIR")) return {*chosen + "/"};
  std::vector<std::string> folders = {""};
  for (const char* variable : {"ROCM_PATH", "HIP_PATH", "CONDA_PREFIX"}) {
    if (const auto root = environment(variable)) folders.push_back(*root + "/lib/");
  }
  folders.emplace_back("/opt/rocm/lib/");
  return folders;
}

}  // namespace

SharedLibrary load_from_rocm(const std::string& name, std::string what) {
  std::vector<std::string> files;
  for (const std::string& folder : rocm_folders()) {
    for (const int major : {7, 6}) files.push_back(text("{}lib{}.so.{}", folder, name, major));
  }
  return {files, std::move(what),
          "to use an AMD GPU, install ROCm 6 or 7, or name its library folder in OCTOMD_HIP_LIBRARY_DIR"};
}

}  // namespace octomd::hip
