#include "decomposition/mailbox.h"

#include <numeric>
#include <utility>

#include "device/cpu/native.h"

namespace octomd {

void Mailbox::resize(std::vector<int> sent, std::vector<int> received) {
  resize(out_, std::move(sent));
  resize(in_, std::move(received));
}

void Mailbox::resize(Box& box, std::vector<int> counts) {
  const std::size_t total = std::reduce(counts.begin(), counts.end(), std::size_t{0});
  box.counts = std::move(counts);
  box.bytes = total * sizeof(float);
  if (total < box.floats.size()) return;
  Device& device = peers_->device();
  box.floats = device.allocate<float>(total + total / 4 + 1);
  const bool is_in_reach =
      box.floats.memory()->address() != nullptr && (cpu::is_cpu(device) || peers_->ranks().takes_device_memory());
  if (!is_in_reach) box.staging = device.allocate_pinned(box.floats.memory()->bytes());
}

void Mailbox::send(Plan& plan) {
  plan.call_host([this] {
    Device& device = peers_->device();
    // A CPU has done its tasks by now. For a GPU the host must first queue those that are to run meanwhile.
    if (cpu::is_cpu(device)) return post();
    if (out_.staging) device.queue_read(*out_.floats.memory(), *out_.staging, out_.bytes);
    packed_ = device.mark();
  });
}

const Buffer<float>& Mailbox::receive(Plan& plan) {
  plan.call_host([this] {
    if (const std::unique_ptr<Event> packed = std::move(packed_)) {
      packed->wait();
      post();
    }
    // For the sends too: with many transports, a message moves only while both ends are inside MPI.
    peers_->wait(transfers_);
    if (in_.staging) peers_->device().queue_write(*in_.staging, *in_.floats.memory(), in_.bytes);
  });
  return in_.floats;
}

void Mailbox::post() {
  const auto for_each_part = [this](Box& box, const auto& start) {
    std::byte* data = box.staging ? box.staging->data() : box.floats.memory()->address();
    for (int rank = 0; const int count : box.counts) {
      const std::span part(data, count * sizeof(float));
      if (count > 0) transfers_.push_back(start(part, rank));
      data += part.size();
      ++rank;
    }
  };
  for_each_part(in_, [&](std::span<std::byte> part, int rank) { return peers_->ranks().receive(part, rank, tag_); });
  for_each_part(out_, [&](std::span<std::byte> part, int rank) { return peers_->send(part, rank, tag_); });
}

}  // namespace octomd
