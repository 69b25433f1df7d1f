#include "device/sycl/api.h"

#include "base/error.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace octomd::sycl {
namespace {

const sycl_plugin::Functions& load_plugin() {
  constexpr const char* remedy = "build octomd with DPC++ 2025.3 or later on PATH";
  const SharedLibrary library(plugin_files("octomd_sycl"), "the SYCL plug-in", remedy);
  decltype(&sycl_plugin::octomd_sycl_functions) entry = library.require("octomd_sycl_functions");
  const sycl_plugin::Functions* functions = entry(sycl_plugin::interface_version);
  if (functions != nullptr) return *functions;
  throw Error(ErrorKind::device, text("the SYCL plug-in in {} is from another release of octomd", library.folder()),
              remedy);
}

}  // namespace

const sycl_plugin::Functions& plugin() {
  static const sycl_plugin::Functions& functions = load_plugin();
  return functions;
}

void check(sycl_plugin::Failure failure, std::string_view action) {
  if (failure != nullptr) throw Error(ErrorKind::device, text("SYCL could not {}: {}", action, failure));
}

}  // namespace octomd::sycl
