#pragma once

#include <vector>

#include "device/device.h"
#include "dynamics/layout.h"
#include "model/system.h"

namespace octomd {

/// The atoms of some groups, cut into chunks. A work-group sums over a chunk and stores its own row of partial sums,
/// which the reader adds up: no atomics, nothing to clear, and the same bits every time.
struct GroupChunks {
  /// A group for which `wanted` is false gets no chunks; nor do the groups past its end.
  GroupChunks(Device& device, const Groups& groups, int atom_count, const std::vector<bool>& wanted);

  int count() const { return starts.back(); }

  std::vector<int> starts;   ///< Each group's first chunk, and then the number of chunks.
  Buffer<int> first_chunks;  ///< The same on the device.
  Buffer<Chunk> chunks;
  Buffer<int> atoms;
};

}  // namespace octomd
