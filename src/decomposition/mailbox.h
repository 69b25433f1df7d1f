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
class Mailbox {
 public:
  Mailbox(Peers& peers, Mail mail) : peers_(&peers), tag_(static_cast<int>(mail)) {}
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;

  /// The floats for and from each rank. Earlier plans are then void.
  void resize(std::vector<int> sent, std::vector<int> received);

  const Buffer<float>& outbox() const { return out_.floats; }
  void send(Plan& plan);
  /// Returns the inbox, which the tasks that follow may read.
  const Buffer<float>& receive(Plan& plan);

 private:
  struct Box {
    std::vector<int> counts;
    std::size_t bytes = 0;
    Buffer<float> floats;
    std::unique_ptr<PinnedMemory> staging;  ///< Null if messages can reach the device's memory.
  };

  void resize(Box& box, std::vector<int> counts);
  void post();

  Peers* peers_;
  int tag_;
  Box out_, in_;
  std::vector<std::unique_ptr<Transfer>> transfers_;
  std::unique_ptr<Event> packed_;  ///< Set while a message waits for the device.
};

}  // namespace octomd
