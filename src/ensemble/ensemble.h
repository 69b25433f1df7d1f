#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ranks/communicator.h"

namespace octomd {

/// The simulations of one command, as one of them sees the others. Each process has a run of them, as threads.
/// Only the first rank of a simulation may make calls.
class Ensemble {
 public:
  /// The first of `count` simulations that a process has, of `processes` that have any.
  static int first_of(int process, int processes, int count) { return process * count / processes; }

  /// `processes` are those that have the first rank of a simulation.
  Ensemble(int index, int count, Communicator& threads, Communicator& processes)
      : index_(index), count_(count), threads_(&threads), processes_(&processes) {}

  int index() const { return index_; }
  int count() const { return count_; }
  /// As in Communicator, if each simulation has a process of its own.
  std::optional<int> mpi_group() const { return processes_->size() == count_ ? processes_->mpi_group() : std::nullopt; }

  // All simulations call these together.

  void barrier() { concatenate_bytes({}); }
  std::vector<std::string> all_gather(const std::string& own);

  /// The values of all, end to end.
  template <typename T>
  std::vector<T> concatenate(const std::vector<T>& own) {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::string bytes = concatenate_bytes({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(T)});
    std::vector<T> all(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(all.data()), bytes.size());
    return all;
  }
  std::string concatenate_bytes(std::string_view own);

  /// Sends bytes to one simulation, and returns those that another sends to this one.
  std::string pass(std::string_view bytes, int to, int from);

 private:
  struct Route {
    Communicator* group;
    int rank, tag;
  };
  Route route(int other, int receiver) const;
  void transfer(std::span<const std::byte> sent, int to, std::span<std::byte> received, int from);

  int index_, count_;
  Communicator *threads_, *processes_;
};

}  // namespace octomd
