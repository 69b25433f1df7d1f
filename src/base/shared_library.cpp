#include "base/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstring>
#include <filesystem>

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
  const std::string message = text("cannot load {} ({})", what_, failure);
  if (!was_found) throw Absence(message, remedy_);
  throw Error(ErrorKind::device, message, remedy_);
}

std::string SharedLibrary::full_name() const {
  const link_map* map = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, &map);
  std::error_code is_gone;
  return std::filesystem::canonical(map->l_name, is_gone).filename();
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

void prefer_newer_cpp_library(const std::string& library) {
  namespace fs = std::filesystem;
  constexpr const char* name = "libstdc++.so.6";
  std::error_code is_missing;
  const fs::path own = fs::canonical(fs::canonical(library, is_missing).replace_filename(name), is_missing);
  if (is_missing) return;
  // The loader finds the system's in a namespace of its own, where it does no harm. File names end in the version.
  fs::path usual;
  if (void* probe = dlmopen(LM_ID_NEWLM, name, RTLD_LAZY)) {
    const link_map* map = nullptr;
    if (dlinfo(probe, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0) usual = fs::canonical(map->l_name, is_missing);
    dlclose(probe);
  }
  if (strverscmp(own.filename().c_str(), usual.filename().c_str()) > 0) dlopen(own.c_str(), RTLD_NOW | RTLD_LOCAL);
}

std::vector<std::string> plugin_files(const std::string& name) {
  // The loader puts the folder of the calling file in place of $ORIGIN.
  return {text("$ORIGIN/lib{}.so", name), text("$ORIGIN/../lib/octomd/lib{}.so", name)};
}

}  // namespace octomd
