#include "ranks/launch.h"

#include <sys/utsname.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/shared_library.h"
#include "base/spin.h"
#include "base/text.h"
#include "ranks/launchers.h"
#include "ranks/mpi_plugin.h"
#include "ranks/threads.h"

namespace octomd {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// Lets one thread at a time into MPI, for the length of a call. A mode for several threads would slow each message.
class Gate {
 public:
  struct Pass {
    const OctomdMpi* operator->() const { return plugin; }
    const OctomdMpi* plugin;
    std::unique_lock<std::recursive_mutex> lock;
  };
  Pass operator->() { return {plugin, std::unique_lock(mutex_)}; }

  const OctomdMpi* plugin = nullptr;  ///< Set while this process is one of several ranks.

 private:
  std::recursive_mutex mutex_;
};

Gate mpi;
/// The group through which a rank tells the higher ones that it has failed.
int obituaries = 0;

/// MPI's own waits spin unless it knows that ranks outnumber cores, which a CPU quota or another job hides from it.
void wait_for(int request) {
  const auto start = Clock::now();
  while (mpi->is_done(request) == 0) {
    if (const auto waited = Clock::now() - start; waited < 20ms) {
      for (int turn = 0; turn < 32; ++turn) relax();
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 100, 1ms));
    }
  }
}

int as_count(std::size_t count) {
  if (std::in_range<int>(count)) return static_cast<int>(count);
  throw Error(ErrorKind::unsupported, text("a message of {} bytes is too long for MPI", count));
}

struct Parts {
  explicit Parts(Communicator::Sizes bytes) {
    for (const std::size_t size : bytes) {
      sizes.push_back(as_count(size));
      starts.push_back(as_count(starts.back() + size));
    }
  }
  std::vector<int> sizes, starts = {0};
};

class MpiTransfer : public Transfer {
 public:
  explicit MpiTransfer(int request) : request_(request) {}
  void wait() override {
    if (request_) wait_for(*std::exchange(request_, std::nullopt));
  }

 private:
  std::optional<int> request_;
};

class MpiMemory : public SharedMemory {
 public:
  MpiMemory(int window, const std::vector<void*>& starts) : window_(window) {
    for (void* start : starts) {
      parts.push_back(static_cast<std::byte*>(start) + -reinterpret_cast<std::uintptr_t>(start) % alignment);
    }
  }
  MpiMemory(const MpiMemory&) = delete;
  MpiMemory& operator=(const MpiMemory&) = delete;
  /// Freeing waits for the others, which a rank that has failed must not.
  ~MpiMemory() override {
    if (std::uncaught_exceptions() == 0) mpi->free_memory(window_);
  }

 private:
  int window_;
};

class MpiCommunicator : public Communicator {
 public:
  explicit MpiCommunicator(int group) : Communicator(mpi->rank(group), mpi->size(group)), group_(group) {}
  MpiCommunicator(const MpiCommunicator&) = delete;
  MpiCommunicator& operator=(const MpiCommunicator&) = delete;
  /// Freeing may wait for the others, which a rank that has failed must not.
  ~MpiCommunicator() override {
    if (std::uncaught_exceptions() == 0) mpi->free_group(group_);
  }

  bool takes_device_memory() const override { return mpi->takes_cuda_memory() != 0; }
  std::optional<int> mpi_group() const override { return group_; }

  // Splitting spins, so the ranks meet first.
  std::unique_ptr<Communicator> split(int colour) override {
    barrier();
    return std::make_unique<MpiCommunicator>(mpi->split(group_, colour));
  }
  std::unique_ptr<Communicator> split_by_node() override {
    barrier();
    return std::make_unique<MpiCommunicator>(mpi->split_by_node(group_));
  }

  // MPI ends the run if its folder for shared memory is full, and a container's may hold only 64 MB.
  std::unique_ptr<SharedMemory> share_memory(std::size_t bytes) override {
    if (lacks_windows_) return nullptr;
    const auto total = static_cast<std::size_t>(sum(static_cast<std::int64_t>(bytes)));
    std::error_code is_missing;
    const std::size_t padded = bytes + SharedMemory::alignment;
    const bool is_too_long = !std::in_range<int>(padded);
    if (any(is_too_long || std::filesystem::space("/dev/shm", is_missing).available / 2 < total)) return nullptr;
    int window = 0;
    std::vector<void*> starts(size());
    lacks_windows_ = any(mpi->share_memory(group_, as_count(padded), &window, starts.data()) == 0);
    if (lacks_windows_) return nullptr;
    auto memory = std::make_unique<MpiMemory>(window, starts);
    std::fill_n(memory->parts[rank()], bytes, std::byte{});  // The next check must see these pages as taken.
    return memory;
  }

  std::unique_ptr<Transfer> send(std::span<const std::byte> bytes, int to, int tag) override {
    return std::make_unique<MpiTransfer>(mpi->send(group_, bytes.data(), as_count(bytes.size()), to, tag));
  }
  std::unique_ptr<Transfer> receive(std::span<std::byte> bytes, int from, int tag) override {
    return std::make_unique<MpiTransfer>(mpi->receive(group_, bytes.data(), as_count(bytes.size()), from, tag));
  }

  void reduce(std::span<double> values, Reduction reduction) override {
    wait_for(mpi->reduce(group_, values.data(), as_count(values.size()), 1, reduction == Reduction::sum));
  }
  void reduce(std::span<std::int64_t> values, Reduction reduction) override {
    wait_for(mpi->reduce(group_, values.data(), as_count(values.size()), 0, reduction == Reduction::sum));
  }

  void broadcast_bytes(std::span<std::byte> bytes, int root) override {
    wait_for(mpi->broadcast(group_, bytes.data(), as_count(bytes.size()), root));
  }
  void all_gather_bytes(const void* own, void* all, Sizes sizes) override {
    const Parts parts(sizes);
    wait_for(mpi->all_gather(group_, own, all, parts.sizes.data(), parts.starts.data()));
  }
  void all_to_all_bytes(const void* sent, Sizes sent_sizes, void* received, Sizes received_sizes) override {
    const Parts out(sent_sizes);
    const Parts in(received_sizes);
    wait_for(mpi->all_to_all(group_, sent, out.sizes.data(), out.starts.data(), received, in.sizes.data(),
                             in.starts.data()));
  }

 private:
  int group_;
  bool lacks_windows_ = false;  ///< Some transports, such as UCX's, have no shared ones.
};

/// Locks alone would not do: copies on different nodes may not see each other's, and the first would be at work
/// by the time the launcher ends it.
std::unique_ptr<Communicator> without_mpi(const Launch& launch, const std::string& cause) {
  if (launch.copies == 1) return single_rank();
  throw Error(ErrorKind::usage,
              text("{}{} copies were started by mpirun or srun, and all would write the same files: {}",
                   launch.may_be_more ? "at least " : "", launch.copies, cause),
              text("start one, with -n 1, or build octomd with the launcher's MPI; if a script gives each copy its own "
                   "files, let it set {}=1",
                   launch.variable));
}

std::unique_ptr<Communicator> join(const Launch& launch) {
  const OctomdMpi* plugin = nullptr;
  try {
    const SharedLibrary library(plugin_files("octomd_mpi"), "the plug-in for MPI", "");
    plugin = static_cast<const OctomdMpi*>(library.require("octomd_mpi_3").address);
  } catch (const Error& error) {
    return without_mpi(launch, error.what());
  }
  const int world = plugin->start();
  if (plugin->size(world) == 1) {
    plugin->finish();
    return without_mpi(launch, "octomd's MPI does not see the others");
  }
  mpi.plugin = plugin;
  obituaries = mpi->split(world, 0);
  return std::make_unique<MpiCommunicator>(mpi->split(world, 0));
}

/// Returns unless a lower rank fails too, in time to be heard. That one then ends all.
void defer_to_lower_ranks() {
  const int rank = mpi->rank(obituaries);
  for (int higher = rank + 1; higher < mpi->size(obituaries); ++higher) mpi->send(obituaries, nullptr, 0, higher, 0);
  const auto start = Clock::now();
  while (rank > 0 && Clock::now() - start < (mpi->has_message(obituaries) != 0 ? 30s : 3s)) {
    std::this_thread::sleep_for(10ms);
  }
}

}  // namespace

std::unique_ptr<Communicator> join_launched_ranks() {
  const Launch launch = detect_launch();
  return launch.copies > 1 || launch.may_be_more ? join(launch) : single_rank();
}

std::optional<std::string> launched_rank_name() {
  if (mpi.plugin == nullptr) return std::nullopt;
  utsname node{};
  uname(&node);
  return text("rank {} on {}", mpi->rank(obituaries), std::data(node.nodename));
}

void leave_launched_ranks() {
  if (mpi.plugin == nullptr) return;
  MpiCommunicator(obituaries).barrier();  // A rank that is still at work may yet fail, and abort cleanly.
  std::exchange(mpi.plugin, nullptr)->finish();
}

void fail_launched_ranks(std::string_view message) {
  if (mpi.plugin != nullptr) defer_to_lower_ranks();
  static_cast<void>(std::fwrite(message.data(), 1, message.size(), stderr));
  if (mpi.plugin != nullptr) mpi->abort(EXIT_FAILURE);
}

}  // namespace octomd
