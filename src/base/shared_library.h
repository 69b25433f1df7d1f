#pragma once

#include <string>
#include <vector>

#include "base/error.h"

namespace octomd {

/// A library or device is not there at all, as opposed to there and broken.
class Absence : public Error {
 public:
  Absence(const std::string& message, std::string hint) : Error(ErrorKind::device, message, std::move(hint)) {}
};

/// A library that is loaded at run time, so that the program starts without it. It is never unloaded: drivers keep
/// threads and exit handlers.
class SharedLibrary {
 public:
  /// Loads the first of the files that can be loaded. `what` and `remedy` go into errors.
  SharedLibrary(const std::vector<std::string>& files, std::string what, std::string remedy);

  /// Converts to a pointer to any function.
  struct Symbol {
    void* address;
    template <typename Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor)
      return reinterpret_cast<Function*>(address);
    }
  };

  /// The name of its file once links are followed, which usually holds its release, as in libcuda.so.580.65.06.
  std::string full_name() const;
  /// The folder that the library was found in.
  std::string folder() const;

  Symbol require(const char* name) const;
  /// Null if the library lacks it.
  Symbol find(const char* name) const;

 private:
  void* handle_ = nullptr;
  std::string what_, remedy_;
};

/// A process has room for one shared C++ library, and the first to need one brings it. This loads the one that lies
/// beside `library`, as in a conda environment, if that is newer than the system's. Both kinds of user then work.
void prefer_newer_cpp_library(const std::string& library);

/// Where one of octomd's own plug-ins may be: beside the file that holds this code, or where it is installed.
std::vector<std::string> plugin_files(const std::string& name);

}  // namespace octomd
