#include "device/cuda/nvrtc.h"

#include <algorithm>

#include "base/text.h"
#include "device/environment.h"

namespace octomd::cuda {
namespace {

SharedLibrary load_nvrtc(const std::vector<int>& major_versions) {
  const auto chosen = environment("OCTOMD_CUDA_LIBRARY_DIR");
  const std::vector<std::string> folders =
      chosen ? std::vector{*chosen + "/"} : std::vector<std::string>{"", "/usr/local/cuda/lib64/"};
  std::vector<std::string> files;
  std::string versions;
  for (const int major : major_versions) {
    for (const std::string& folder : folders) files.push_back(text("{}libnvrtc.so.{}", folder, major));
    versions += text("{}{}", versions.empty() ? "" : " or ", major);
  }
  return {files, "CUDA's run-time compiler NVRTC",
          text("this GPU and driver need NVRTC from CUDA {}: install it, or name its folder in OCTOMD_CUDA_LIBRARY_DIR",
               versions)};
}

}  // namespace

Nvrtc::Nvrtc(const std::vector<int>& major_versions) : library(load_nvrtc(major_versions)) {
  int major = 0;
  int minor = 0;
  get_version(&major, &minor);
  version = text("{}.{}", major, minor);
  // NVRTC asks for this by its bare name, which the loader may not find unless it is loaded already.
  const std::string builtins = "libnvrtc-builtins.so." + version;
  const SharedLibrary loaded({library.folder() + "/" + builtins, builtins}, "a part of NVRTC", "install NVRTC again");
}

bool Nvrtc::supports(int architecture) const {
  int count = 0;
  architecture_count(&count);
  std::vector<int> known(count);
  architectures(known.data());
  return std::ranges::count(known, architecture) > 0;
}

Nvrtc::Output Nvrtc::compile(const std::string& source, const std::vector<std::string>& flags) const {
  Program* program = nullptr;
  if (create(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != 0) return {.log = "NVRTC took no source"};
  const auto fetch = [program](auto get_size, auto get) {
    std::size_t size = 0;
    get_size(program, &size);
    std::string bytes(size, '\0');
    if (size > 0) get(program, bytes.data());
    return bytes;
  };

  std::vector<const char*> pointers(flags.size());
  std::ranges::transform(flags, pointers.begin(), &std::string::c_str);
  Output output{.succeeded = build(program, static_cast<int>(pointers.size()), pointers.data()) == 0};
  output.log = fetch(log_size, log);
  std::erase(output.log, '\0');
  if (output.succeeded) {
    output.ptx = fetch(ptx_size, ptx);
    output.cubin = fetch(cubin_size, cubin);
  }
  destroy(&program);
  return output;
}

}  // namespace octomd::cuda
