#include "engine/orders.h"

#include <utility>

#include "engine/simulation.h"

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

void obey(Order order, Simulation& simulation) {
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
    case Order::Call::set_state:
      simulation.set_state({});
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

void follow_orders(Simulation& simulation, Communicator& ranks) {
  while (true) {
    Order order;
    broadcast_plain(ranks, order);
    if (order.call == Order::Call::end) return;
    try {
      obey(order, simulation);
    } catch (const BlowUp&) {
      // Every rank has thrown it, and the first has the structure to show for it.
    }
  }
}

}  // namespace octomd
