#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "domain/peers.h"

namespace octomd {

/// Mailboxes that are in use at the same time differ in this.
enum class Mail : std::uint8_t { positions, forces, slow_forces, charges, to_columns, to_planes, potential };

/// An exchange of floats among ranks that a plan repeats: pack the outbox, send, do other work, receive, and
/// unpack the inbox. In both boxes the ranks' parts lie end to end. It must outlive the plans that use it.
///
/// On CPUs, the ranks of a node read each other's outboxes, and a message only says where. So an exchange moves on
/// while the sender is busy. Before it packs again, the sender must have had an answer from each receiver, or met it at
/// a barrier.
class Mailbox {
 public:
  /// With `is_in_place`, the receivers already see the floats. There are no boxes, and each rank tells all
  /// others when it is ready. The floats still count as traffic.
  Mailbox(Peers& peers, Mail mail, bool is_in_place = false);
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  /// The floats for and from each rank. All ranks call it together, and earlier plans are then void.
  void resize(const std::vector<int>& sent, const std::vector<int>& received);

  const Buffer<float>& outbox() const { return out_.floats; }
  void send(Plan& plan);
  /// Returns the inbox, which the tasks that follow may read.
  const Buffer<float>& receive(Plan& plan);

 private:
  struct Box {
    std::size_t bytes() const { return starts.back(); }
    std::size_t bytes_of(int rank) const { return starts[rank + 1] - starts[rank]; }

    std::vector<std::size_t> starts;  ///< Of each rank's part, in bytes, and then the end.
    Buffer<float> floats;
    std::unique_ptr<PinnedMemory> staging;  ///< Null if messages can reach the device's memory.
  };

  void make_room(Box& box);
  void share_outbox();
  /// The rank's outbox, or null if it is out of reach.
  const std::byte* outbox_of(int rank) const;
  void post();
  void fetch(int first_piece, int end_piece, int pieces, std::byte* inbox) const;

  Peers* peers_;
  int tag_;
  bool is_in_place_;
  std::unique_ptr<SharedMemory> outboxes_;
  std::vector<std::size_t> starts_there_;  ///< Of this rank's part in each outbox that it can reach.
  std::unique_ptr<Kernel> fetch_;
  Box out_, in_;
  std::vector<std::unique_ptr<Transfer>> transfers_;
  std::unique_ptr<Event> packed_;  ///< Set while a message waits for the device.
};

}  // namespace octomd
