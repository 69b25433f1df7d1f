#pragma once

namespace octomd {

/// A .kernel or .inc file that the build has embedded.
struct SourceFile {
  const char* path;  ///< Below src/.
  const char* text;
};

struct SourceFiles {
  const SourceFile* first;
  int count;
};

/// The build generates these two. Only test programs have the second: the files named *_test.kernel and *_test.inc.
SourceFiles kernel_sources();
SourceFiles test_kernel_sources();

/// Makes more files known to every device. Call it before any kernel is built.
void add_source_files(SourceFiles files);

}  // namespace octomd
