#include "dynamics/group_sums.h"

#include <algorithm>

namespace octomd {
namespace {

constexpr int smallest_chunk = 1024;
// The reader of the sums goes through a group's chunks one by one.
constexpr int most_chunks = 64;

}  // namespace

GroupChunks::GroupChunks(Domain& domain, const Groups& groups, const std::vector<bool>& wanted) {
  Device& device = domain.device();
  std::vector<int> sizes(wanted.size());
  for (AtomId atom = 0; atom < domain.atom_count(); ++atom) {
    if (const int group = groups.of(atom); group < std::ssize(wanted) && wanted[group]) ++sizes[group];
  }
  const int atoms_in_chunk = smallest_chunk * domain.peers.size();
  for (const int size : sizes) {
    starts.push_back(count() + std::min((size + atoms_in_chunk - 1) / atoms_in_chunk, most_chunks));
  }
  first_chunks = device.upload(starts);

  std::vector<std::vector<int>> members(wanted.size());
  for (int place = 0; place < domain.owned_count(); ++place) {
    if (const int group = groups.of(domain.ownership.atoms()[place]); group < std::ssize(members))
      members[group].push_back(place);
  }
  std::vector<int> sorted;
  std::vector<Chunk> cut;
  for (int group = 0; group < std::ssize(members); ++group) {
    const int pieces = starts[group + 1] - starts[group];
    const auto start = [&](int piece) {
      return static_cast<int>(sorted.size() + members[group].size() * piece / pieces);
    };
    for (int piece = 0; piece < pieces; ++piece) cut.push_back({group, start(piece), start(piece + 1)});
    if (pieces > 0) sorted.insert(sorted.end(), members[group].begin(), members[group].end());
  }
  chunks = device.upload(cut);
  atoms = device.upload(sorted);
}

}  // namespace octomd
