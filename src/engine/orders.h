#pragma once

#include <cstdint>

#include "model/state.h"
#include "transport/peers.h"

namespace octomd {

class Simulation;

/// A call that the first rank has made on its Simulation, and that the other ranks must make on theirs.
struct Order {
  enum class Call : std::uint8_t {
    run_until,
    report_last_step,
    state,
    atoms,
    set_state,
    evaluate,
    describe_run,
    profile,
    end
  };

  Call call = Call::end;
  std::int64_t step = 0;
};

/// Gives every rank the first one's state.
void agree_on(State& state, Communicator& ranks);

/// Passes the order on if this is the first of several ranks.
void give(Order order, const Peers& peers);
/// The same for the state that follows an order to set it.
void give(const State& state, const Peers& peers);

/// On any other rank: makes the calls that the first one does, until that destroys its Simulation.
void follow_orders(Simulation& simulation, Communicator& ranks);

}  // namespace octomd
