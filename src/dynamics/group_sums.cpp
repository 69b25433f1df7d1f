#include "dynamics/group_sums.h"

#include <algorithm>

namespace octomd {
namespace {

constexpr int smallest_chunk = 1024;
// The reader of the sums goes through a group's chunks one by one.
constexpr int most_chunks = 64;

}  // namespace

GroupChunks::GroupChunks(Device& device, const Groups& groups, int atom_count, const std::vector<bool>& wanted) {
  std::vector<std::vector<AtomId>> members(wanted.size());
  for (AtomId atom = 0; atom < atom_count; ++atom) {
    const int group = groups.of(atom);
    if (group < std::ssize(wanted) && wanted[group]) members[group].push_back(atom);
  }
  std::vector<AtomId> sorted;
  std::vector<Chunk> cut;
  for (int group = 0; group < std::ssize(members); ++group) {
    starts.push_back(static_cast<int>(cut.size()));
    const int begin = static_cast<int>(sorted.size());
    sorted.insert(sorted.end(), members[group].begin(), members[group].end());
    const int end = static_cast<int>(sorted.size());
    const int size = std::max(smallest_chunk, (end - begin + most_chunks - 1) / most_chunks);
    for (int first = begin; first < end; first += size) cut.push_back({group, first, std::min(first + size, end)});
  }
  starts.push_back(static_cast<int>(cut.size()));
  first_chunks = device.upload(starts);
  chunks = device.upload(cut);
  atoms = device.upload(sorted);
}

}  // namespace octomd
