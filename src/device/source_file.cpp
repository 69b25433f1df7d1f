#include "device/source_file.h"

#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace octomd {
namespace {

std::vector<SourceFiles>& collections() {
  static std::vector<SourceFiles> known = {kernel_sources()};
  return known;
}

}  // namespace

void add_source_files(SourceFiles files) { collections().push_back(files); }

const SourceFile& find_source_file(std::string_view path) {
  for (const auto [first, count] : collections()) {
    for (int i = 0; i < count; ++i) {
      if (first[i].path == path) return first[i];
    }
  }
  throw Error(ErrorKind::device, text("there is no kernel source named {}", path));
}

}  // namespace octomd
