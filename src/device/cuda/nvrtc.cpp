#include "device/cuda/nvrtc.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "device/environment.h"

namespace octomd::cuda {
namespace {

using std::filesystem::path;

/// Where pip puts packages for an environment or user that has this prefix.
void add_package_folders(const path& prefix, std::vector<path>& folders) {
  std::error_code has_none;
  for (const auto& entry : std::filesystem::directory_iterator(prefix / "lib", has_none)) {
    if (!entry.path().filename().string().starts_with("python3")) continue;
    folders.insert(folders.end(), {entry.path() / "site-packages", entry.path() / "dist-packages"});
  }
}

std::vector<path> python_package_folders() {
  // If octomd came in a wheel, NVIDIA's may lie beside its library or program, in an environment that is not active.
  std::vector<path> folders = {"$ORIGIN/.."};
  std::error_code unknown;
  const path program = std::filesystem::read_symlink("/proc/self/exe", unknown);
  if (!unknown) add_package_folders(program.parent_path().parent_path(), folders);
  for (const std::string& folder : environment_list("PYTHONPATH", ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto prefix = environment(variable)) add_package_folders(*prefix, folders);
  }
  if (const auto home = environment("HOME")) add_package_folders(path(*home) / ".local", folders);
  add_package_folders("/usr/local", folders);
  return folders;
}

/// The empty one stands for the loader's path.
std::vector<path> nvrtc_folders() {
  if (const auto chosen = environment("OCTOMD_CUDA_LIBRARY_DIR")) return {*chosen};
  std::vector<path> folders = {""};
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (const auto root = environment(variable)) folders.insert(folders.end(), {*root + "/lib64", *root + "/lib"});
  }
  folders.emplace_back("/usr/local/cuda/lib64");
  for (const path& packages : python_package_folders()) {
    folders.insert(folders.end(), {packages / "nvidia/cu13/lib", packages / "nvidia/cuda_nvrtc/lib"});
  }
  return folders;
}

gpu::Rtc open_nvrtc(const std::vector<std::string>& files, const std::string& remedy) {
  gpu::Rtc nvrtc({files, "CUDA's run-time compiler NVRTC", remedy}, "nvrtc");
  // NVRTC asks for this by its bare name, which the loader may not find unless it is loaded already.
  const std::string builtins = "libnvrtc-builtins.so." + nvrtc.version();
  const SharedLibrary loaded({nvrtc.library().folder() + "/" + builtins, builtins}, "a part of NVRTC",
                             "install NVRTC again");
  return nvrtc;
}

bool supports(const gpu::Rtc& nvrtc, int architecture) {
  int count = 0;
  nvrtc.call("GetNumSupportedArchs", &count);
  std::vector<int> known(count);
  nvrtc.call("GetSupportedArchs", known.data());
  return std::ranges::count(known, architecture) > 0;
}

}  // namespace

gpu::Rtc load_nvrtc(int architecture, const std::vector<int>& major_versions) {
  const std::vector<path> folders = nvrtc_folders();
  std::vector<std::string> files;
  std::string versions;
  for (const int major : major_versions) {
    for (const path& folder : folders) files.push_back(folder / text("libnvrtc.so.{}", major));
    versions += text("{}{}", versions.empty() ? "" : " or ", major);
  }
  const std::string remedy =
      text("this GPU and driver need NVRTC from CUDA {}: install it, or name its folder in OCTOMD_CUDA_LIBRARY_DIR",
           versions);

  gpu::Rtc first = open_nvrtc(files, remedy);
  if (supports(first, architecture)) return first;
  // A system's toolkit may be older than its GPU, and a wheel further on not.
  for (const std::string& file : files) {
    try {
      if (gpu::Rtc other = open_nvrtc({file}, remedy); supports(other, architecture)) return other;
    } catch (const Error&) {  // Most of the files do not exist.
    }
  }
  throw Error(ErrorKind::device, text("NVRTC {} cannot compile for sm_{}", first.version(), architecture),
              "install a CUDA toolkit that knows this GPU, and name its library folder in OCTOMD_CUDA_LIBRARY_DIR");
}

}  // namespace octomd::cuda
