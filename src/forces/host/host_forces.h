#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "domain/domain.h"
#include "forces/force_term.h"
#include "forces/host/device_exchange.h"
#include "model/host_force.h"

namespace octomd {

#include "forces/host/layout.inc"

/// Takes positions to each HostForce, and its forces back. The host works while the device computes the other terms.
///
/// A batch may be undone, but a HostForce cannot be. So it sees no step after trouble, and the steps that it has seen
/// are repeated with the forces that it gave then. Only one batch may be in flight.
class HostForces {
 public:
  /// Only the first of several ranks has forces, but all have this.
  HostForces(Domain& domain, std::vector<HostForce*> forces);

  /// The term that adds its tasks. It should be the last, and must not outlive this.
  std::unique_ptr<ForceTerm> make_term();

  /// The step of the latest batch at which a force has failed or has ended the run. The steps after it had no host
  /// forces, so the batch must be undone.
  std::optional<std::int64_t> take_halt() { return std::exchange(halt_, std::nullopt); }

  /// The next step is this one, with atoms that no force has seen.
  void restart_at(std::int64_t step);

  /// The steps before this one will not be repeated.
  void forget_before(std::int64_t step);

  /// Throws what a force has thrown, if any has.
  void rethrow_failure();

 private:
  class Term;

  struct Answer {
    std::vector<HostPush> pushes{HostPush{}};
    std::array<double, host_sum_count> sums{};
    std::vector<std::shared_ptr<Memory>> on_device;  ///< For each of `exchanges_`.
  };

  /// A buffer, and the host's end of its copies.
  template <typename T>
  struct Channel {
    Channel(Device& device, std::size_t size)
        : buffer(device.allocate<T>(size)), host(device.allocate_pinned(size * sizeof(T))) {}

    Buffer<T> buffer;
    std::unique_ptr<PinnedMemory> host;
  };

  template <typename... Args>
  void launch(Plan& plan, const char* name, const Args&... arguments) const;
  template <typename T>
  void send(std::span<const T> values, Channel<T>& channel) const;

  void add_query(Plan& plan, Step step);
  void add_answer(Plan& plan, Step step, const Buffer<Float4>& forces);
  void ask_for_atoms(std::int64_t step);
  Answer compute(std::int64_t step, const Box& box);
  const Answer& answer();

  Domain* domain_;
  std::vector<HostForce*> forces_;
  int energy_entry_;      ///< -1 if no force has an energy.
  bool needs_potential_;  ///< The host then waits for all other terms.
  std::size_t most_atoms_;
  Channel<int> atoms_;
  Channel<std::byte> query_;
  Channel<HostPush> pushes_;
  Channel<double> sums_;
  std::vector<DeviceExchange> exchanges_;  ///< For the forces that are on the device, in their order.
  std::unique_ptr<Event> arrival_;

  std::vector<std::span<const AtomId>> atoms_of_force_;
  std::vector<int> all_atoms_;  ///< What `atoms_` holds.
  std::int64_t first_answered_ = 0;
  std::deque<Answer> answers_;  ///< For each step from first_answered_ on.
  std::optional<std::int64_t> halt_;
  std::exception_ptr failure_;
};

}  // namespace octomd
