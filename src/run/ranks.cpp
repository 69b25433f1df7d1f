#include "run/ranks.h"

#include "engine/orders.h"

namespace octomd {
namespace {

/// The state may be a checkpoint's, and a replica may need a finer grid and more lambda states than its input names.
void agree_on_start(RunParams& params, State& state, Communicator& ranks) {
  agree_on(state, ranks);
  params.pme.grid = ranks.all_gather_one(params.pme.grid).front();
  if (params.free_energy) params.free_energy->neighbours = ranks.all_gather_one(params.free_energy->neighbours).front();
}

}  // namespace

void start_other_ranks(const Decomposition& settings, const RunParams& params, const State& state) {
  if (settings.ranks == nullptr) return;
  RunParams sent_params = params;
  State sent_state = state;
  agree_on_start(sent_params, sent_state, *settings.ranks);
}

void follow_first_rank(Device& device, TprFile input, EngineOptions options) {
  Communicator& ranks = *options.decomposition.ranks;
  if (device.is_reproducible()) options.origin = std::make_shared<const State>(input.state);
  agree_on_start(input.params, input.state, ranks);
  Simulation simulation(device, input.system, input.params, input.state, options, {});
  follow_orders(simulation, ranks);
}

}  // namespace octomd
