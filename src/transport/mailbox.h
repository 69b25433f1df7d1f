#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "transport/peers.h"

namespace octomd {

#include "transport/layout.inc"

/// An exchange among the ranks that plans repeat: a kernel packs, other work goes on, and a kernel unpacks the inbox.
/// It must outlive those plans.
///
/// A kernel writes straight into the inbox of each rank whose memory it can reach: GPUs that are joined, and CPUs of
/// one node. The rest goes to an outbox, and from there in messages.
class Mailbox {
 public:
  explicit Mailbox(Peers& peers);
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  /// The quads for each rank, this one too. All ranks call it together, and earlier plans are then void.
  void resize(const std::vector<int>& quads);

  /// In its place, for joined devices: each rank's part is all of its `target`, of which so many quads are written.
  /// There is then nothing to unpack, and the task that follows receive() waits for them.
  void aim_at(const Memory& target, const std::vector<int>& quads);

  /// Where a rank's part starts, in quads. For the rank after the last, that is the end.
  int sent_start(int rank) const { return sent_starts_[rank]; }
  int received_start(int rank) const { return received_starts_[rank]; }
  int sent_size() const { return sent_starts_.back(); }
  int received_size() const { return received_starts_.back(); }

  /// Launches `items` of a kernel whose parameters are MAIL_PARAMS and then `arguments`.
  template <typename... Args>
  void send(Plan& plan, Kernel& pack, std::int64_t items, const Args&... arguments) {
    open(plan);
    plan.launch_items(pack, items, writes(staging_ ? outbox_ : inbox_), reads(routes_), arguments...);
    signal(plan);
  }
  /// Returns the inbox. The tasks that read it must come before the next exchange is sent.
  const Buffer<Float4>& receive(Plan& plan);
  const Buffer<Float4>& inbox() const { return inbox_; }

 private:
  struct Staging {
    std::unique_ptr<PinnedMemory> out, in;
  };

  void allocate_inbox();
  bool is_in_reach(int rank) const { return inboxes_[rank] != nullptr; }
  void open(Plan& plan);
  void signal(Plan& plan);
  void post();

  Peers* peers_;
  int tag_;
  std::size_t bytes_to_others_ = 0;
  std::vector<int> sent_starts_, received_starts_, outbox_starts_;
  std::unique_ptr<SharedMemory> shared_;
  Buffer<Float4> inbox_, outbox_;
  std::vector<std::byte*> inboxes_;  ///< Each rank's, or null.
  Buffer<std::int64_t> routes_;
  std::unique_ptr<Staging> staging_;  ///< Null if messages can reach the device's memory.
  std::vector<std::unique_ptr<Transfer>> transfers_;
  std::unique_ptr<Event> packed_;             ///< Set while a message waits for the device.
  std::int64_t serial_ = 0, free_after_ = 0;  ///< Among the exchanges of Peers.
};

}  // namespace octomd
