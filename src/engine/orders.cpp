#include "engine/orders.h"

#include <utility>

#include "engine/simulation.h"
#include "model/replay.h"

namespace octomd {
namespace {

template <typename... Values>
void broadcast_plain(Communicator& ranks, Values&... values) {
  (ranks.broadcast_bytes(std::as_writable_bytes(std::span(&values, 1)), 0), ...);
}

template <typename... Vectors>
void broadcast_vectors(Communicator& ranks, Vectors&... vectors) {
  (ranks.broadcast(vectors, 0), ...);
}

void agree_on(std::shared_ptr<const Replay>& shared, Communicator& ranks) {
  if (!ranks.any(ranks.rank() == 0 && shared)) return shared.reset();
  Replay replay = ranks.rank() == 0 ? *shared : Replay{};
  auto& [fingerprint, step, is_first_step, choices, buffers] = replay;
  std::size_t count = buffers.size();
  broadcast_plain(ranks, fingerprint, step, is_first_step, count);
  broadcast_vectors(ranks, choices);
  buffers.resize(count);
  for (std::string& buffer : buffers) broadcast_vectors(ranks, buffer);
  shared = std::make_shared<const Replay>(std::move(replay));
}

void obey(Order order, Simulation& simulation, Communicator& ranks) {
  switch (order.call) {
    case Order::Call::run_until:
      simulation.run_until(order.step);
      break;
    case Order::Call::report_last_step:
      simulation.report_last_step();
      break;
    case Order::Call::state:
      simulation.state();
      break;
    case Order::Call::evaluate:
      simulation.evaluate({});
      break;
    case Order::Call::atoms:
      simulation.atoms();
      break;
    case Order::Call::set_state: {
      State state;
      agree_on(state, ranks);
      simulation.set_state(state);
      break;
    }
    case Order::Call::profile:
      simulation.profile();
      break;
    case Order::Call::describe_run:
      simulation.describe_run();
      break;
    case Order::Call::end:
      break;
  }
}

}  // namespace

void agree_on(State& state, Communicator& ranks) {
  // The bindings stop compiling when a field is added.
  auto& [step, box, positions, velocities, coupling, is_restart, is_drawn, modules, replay] = state;
  auto& [integral, xi, xi_velocity, work, box_velocity, box_shape, pressure, kinetic, slope, full_step] = coupling;
  broadcast_plain(ranks, step, box, is_restart, is_drawn, work, box_velocity, box_shape, pressure, slope, full_step);
  broadcast_vectors(ranks, positions, velocities, integral, xi, xi_velocity, kinetic);
  agree_on(replay, ranks);
  std::size_t count = modules.size();
  broadcast_plain(ranks, count);
  const auto given = std::exchange(modules, {});
  auto next = given.begin();
  for (; count > 0; --count) {
    std::vector<char> name;
    ModuleState entry;
    if (ranks.rank() == 0) {
      name.assign(next->first.begin(), next->first.end());
      entry = next++->second;
    }
    broadcast_vectors(ranks, name, entry.values);
    broadcast_plain(ranks, entry.owner);
    modules[{name.begin(), name.end()}] = std::move(entry);
  }
}

void give(Order order, const Peers& peers) {
  if (peers.is_first()) peers.agree(order);
}

void give(const State& state, const Peers& peers) {
  peers.tell_others([&](Communicator& ranks) {
    State copy = state;
    agree_on(copy, ranks);
  });
}

void follow_orders(Simulation& simulation, Communicator& ranks) {
  while (true) {
    Order order;
    broadcast_plain(ranks, order);
    if (order.call == Order::Call::end) return;
    try {
      obey(order, simulation, ranks);
    } catch (const BlowUp&) {
      // Every rank has thrown it, and the first has the structure to show for it.
    }
  }
}

}  // namespace octomd
