#include "ensemble/members.h"

#include <algorithm>
#include <numeric>

#include "device/cpu/processors.h"
#include "ranks/threads.h"

namespace octomd {
namespace {

/// The placement of this process's first simulation. A launcher may have given each process cores of its own.
Placement first_placement(Communicator& world, int in_process) {
  const auto node = world.split_by_node();
  const std::vector<int> counts = node->all_gather_one(in_process);
  const std::vector<std::vector<int>> cpus = node->all_gather(cpu::allowed_cpus());
  Placement placement{.on_node = std::reduce(counts.begin(), counts.end()), .in_process = in_process, .teams = 0};
  for (int rank = 0; rank < node->size(); ++rank) {
    const int teams = cpus[rank] == cpus[node->rank()] ? counts[rank] : 0;
    placement.teams += teams;
    if (rank >= node->rank()) continue;
    placement.turn += counts[rank];
    placement.team += teams;
  }
  return placement;
}

}  // namespace

void run_members(Communicator& world, int count, const std::function<void(const Member&)>& body) {
  const int first = Ensemble::first_of(world.rank(), world.size(), count);
  const int in_process = std::max(Ensemble::first_of(world.rank() + 1, world.size(), count) - first, 1);
  const Placement start = first_placement(world, in_process);
  const auto shared_ranks = world.split(first);
  const auto processes = world.split(shared_ranks->rank() == 0 ? 0 : 1);

  std::atomic<bool> has_failed = false;
  run_on_threads(in_process, [&](Communicator& threads) {
    const auto alone = single_rank();
    Communicator& ranks = shared_ranks->size() > 1 ? *shared_ranks : *alone;
    Ensemble ensemble(first + threads.rank(), count, threads, *processes);
    Placement placement = start;
    placement.turn += threads.rank();
    placement.team += threads.rank();
    try {
      body({ranks, ensemble, placement, has_failed});
    } catch (...) {
      has_failed = true;
      throw;
    }
  });
}

void run_domains(int count, const std::function<void(const Member&)>& body) {
  const std::atomic<bool> has_other_failed = false;
  run_on_threads(count, [&](Communicator& ranks) {
    const auto threads = single_rank(), processes = single_rank();
    Ensemble ensemble(0, 1, *threads, *processes);
    body({ranks, ensemble, {ranks.rank(), count, count, ranks.rank(), count}, has_other_failed});
  });
}

}  // namespace octomd
