#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "device/cpu/prefetch.h"

namespace octomd::cpu {

/// Threads that share out pieces of work. The thread that calls `run` is member 0.
///
/// Each member starts on a lane of pieces of its own, so that it meets the same data in every step, and then helps with
/// the others' lanes. Work is complete when its pieces are, so a member that has no core holds nobody up.
class ThreadTeam {
 public:
  using Work = std::function<void(int member, int lane, int piece)>;

  /// `cpus` has the CPU to pin each member to, or is empty.
  ThreadTeam(int size, std::vector<int> cpus);
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  int size() const { return static_cast<int>(lanes_.size()); }

  /// Does `pieces` pieces in each of size() lanes. The work must not throw.
  void run(int pieces, const Work& work);

  /// While it lives, the thread that made it is pinned like a member, and flushes denormal numbers to zero like one.
  class Membership {
   public:
    Membership(const ThreadTeam& team, int member);
    Membership(const Membership&) = delete;
    Membership& operator=(const Membership&) = delete;
    ~Membership();

   private:
    std::vector<int> former_cpus_;
    std::uint64_t former_float_mode_;
  };

 private:
  /// The next piece in the upper half, and their number in the lower. One atomic step claims a piece and shows whether
  /// it exists, even for a member that slept through the start of the work.
  struct alignas(cache_line_pair) Lane {
    std::atomic<std::uint64_t> cursor = 0;
  };

  void dismiss();
  void serve(int member);
  void take_pieces(int member);

  std::vector<Lane> lanes_;
  std::vector<int> cpus_;
  const Work* work_ = nullptr;
  std::atomic<bool> stopping_ = false;
  alignas(cache_line_pair) std::atomic<int> round_ = 0;
  alignas(cache_line_pair) std::atomic<int> unfinished_ = 0;
  alignas(cache_line_pair) std::mutex mutex_;
  std::condition_variable finished_;
  std::vector<std::jthread> threads_;
};

}  // namespace octomd::cpu
