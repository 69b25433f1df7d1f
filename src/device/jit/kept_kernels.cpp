#include "device/jit/kept_kernels.h"

#include <filesystem>
#include <fstream>

#include "base/error.h"
#include "base/text.h"
#include "device/environment.h"
#include "device/jit/binary_cache.h"

namespace octomd {
namespace {

constexpr const char* variable = "OCTOMD_KEEP_KERNELS";

}  // namespace

bool keeps_kernels() { return environment(variable).has_value(); }

void keep_kernel_files(const KernelSpec& spec, std::string_view target, std::initializer_list<KeptFile> files) {
  const auto folder = environment(variable);
  if (!folder) return;
  std::error_code reported_by_the_writes;
  std::filesystem::create_directories(*folder, reported_by_the_writes);
  const std::string stem = text("{}/{}.{:.6}.{}", *folder, std::filesystem::path(spec.file).stem().string(),
                                digest(files.begin()->bytes), target);
  for (const auto& [suffix, bytes] : files) {
    const std::string path = text("{}{}", stem, suffix);
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
      throw Error(ErrorKind::io, text("cannot write {}", path), text("check {}", variable));
    }
  }
}

}  // namespace octomd
