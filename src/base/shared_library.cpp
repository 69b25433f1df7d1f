#include "base/shared_library.h"

#include <dlfcn.h>

#include <array>
#include <climits>

#include "base/error.h"
#include "base/text.h"

namespace octomd {

SharedLibrary::SharedLibrary(const std::vector<std::string>& files, std::string what, std::string remedy)
    : what_(std::move(what)), remedy_(std::move(remedy)) {
  std::string failure;
  bool was_found = false;
  for (const std::string& file : files) {
    handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    // A file that is there, but lacks a library of its own, says more than those that are not.
    const std::string cause = dlerror();
    const bool is_found = cause.find(file.substr(file.rfind('/') + 1) + ": cannot open") == std::string::npos;
    if (failure.empty() || (is_found && !was_found)) failure = cause;
    was_found = was_found || is_found;
  }
  throw Error(ErrorKind::device, text("cannot load {} ({})", what_, failure), remedy_);
}

std::string SharedLibrary::folder() const {
  std::array<char, PATH_MAX> origin{};
  dlinfo(handle_, RTLD_DI_ORIGIN, origin.data());
  return origin.data();
}

SharedLibrary::Symbol SharedLibrary::find(const char* name) const { return {dlsym(handle_, name)}; }

SharedLibrary::Symbol SharedLibrary::require(const char* name) const {
  const Symbol symbol = find(name);
  if (symbol.address == nullptr)
    throw Error(ErrorKind::device, text("{} is too old: it lacks {}", what_, name), remedy_);
  return symbol;
}

std::vector<std::string> plugin_files(const std::string& name) {
  // The loader puts the folder of the calling file in place of $ORIGIN.
  return {text("$ORIGIN/lib{}.so", name), text("$ORIGIN/../lib/octomd/lib{}.so", name)};
}

}  // namespace octomd
