#pragma once

#include <vector>

#include "domain/domain.h"
#include "dynamics/layout.h"

namespace octomd {

/// The owned atoms of some groups, cut into chunks. A work-group sums over a chunk and stores its own row of partial
/// sums, which the reader adds up: no atomics, nothing to clear, and the same bits every time.
/// Every rank has the same chunks, even empty ones, so that their rows can be added.
class GroupChunks {
 public:
  /// A group for which `wanted` is false gets no chunks; nor do the groups past its end.
  GroupChunks(Domain& domain, const Groups& groups, const std::vector<bool>& wanted);

  int count() const { return starts.back(); }

  std::vector<int> starts{0};  ///< Each group's first chunk, and then the number of chunks.
  Buffer<int> first_chunks;    ///< The same on the device.
  Buffer<Chunk> chunks;
  Buffer<int> atoms;  ///< Their places.
};

}  // namespace octomd
