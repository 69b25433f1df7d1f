#pragma once

#include <string_view>

namespace octomd {

namespace cpu {
struct CompiledFile;
}

/// A .kernel or .inc file that the build has embedded.
struct SourceFile {
  const char* path;  ///< Below src/.
  const char* text;
  const cpu::CompiledFile* compiled = nullptr;  ///< A .kernel file as C++.
};

struct SourceFiles {
  const SourceFile* first;
  int count;
};

/// The build generates these two. Only test programs have the second: the files named *_test.kernel and *_test.inc.
SourceFiles kernel_sources();
SourceFiles test_kernel_sources();

/// Makes more files known to every device. It must not run while a kernel is being built.
void add_source_files(SourceFiles files);

/// Throws if there is none.
const SourceFile& find_source_file(std::string_view path);

}  // namespace octomd
