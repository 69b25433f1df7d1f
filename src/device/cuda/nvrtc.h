#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/shared_library.h"

namespace octomd::cuda {

/// The part of NVRTC's interface that we use. Its functions return 0 for success.
struct Nvrtc {
  struct Program;
  struct Output {
    bool succeeded = false;
    std::string log, ptx, cubin;
  };

  /// Loads the first of these major versions that is installed.
  explicit Nvrtc(const std::vector<int>& major_versions);

  Output compile(const std::string& source, const std::vector<std::string>& flags) const;
  bool supports(int architecture) const;

  SharedLibrary library;
  std::string version;

  int (*get_version)(int*, int*) = library.require("nvrtcVersion");
  int (*architecture_count)(int*) = library.require("nvrtcGetNumSupportedArchs");
  int (*architectures)(int*) = library.require("nvrtcGetSupportedArchs");
  int (*create)(Program**, const char*, const char*, int, const char* const*,
                const char* const*) = library.require("nvrtcCreateProgram");
  int (*build)(Program*, int, const char* const*) = library.require("nvrtcCompileProgram");
  int (*destroy)(Program**) = library.require("nvrtcDestroyProgram");
  int (*log_size)(Program*, std::size_t*) = library.require("nvrtcGetProgramLogSize");
  int (*log)(Program*, char*) = library.require("nvrtcGetProgramLog");
  int (*ptx_size)(Program*, std::size_t*) = library.require("nvrtcGetPTXSize");
  int (*ptx)(Program*, char*) = library.require("nvrtcGetPTX");
  int (*cubin_size)(Program*, std::size_t*) = library.require("nvrtcGetCUBINSize");
  int (*cubin)(Program*, char*) = library.require("nvrtcGetCUBIN");
};

}  // namespace octomd::cuda
