#include "base/shared_library.h"

#include <dlfcn.h>

#include <array>
#include <climits>

#include "base/error.h"
#include "base/text.h"

namespace octomd {

SharedLibrary::SharedLibrary(const std::vector<std::string>& files, std::string what, std::string remedy)
    : what_(std::move(what)), remedy_(std::move(remedy)) {
  std::string first_failure;
  for (const std::string& file : files) {
    handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (first_failure.empty()) first_failure = dlerror();
  }
  throw Error(ErrorKind::device, text("cannot load {} ({})", what_, first_failure), remedy_);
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
