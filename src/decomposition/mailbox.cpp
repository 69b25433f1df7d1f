#include "decomposition/mailbox.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "device/cpu/cpu_device.h"
#include "device/cpu/native.h"

namespace octomd {
namespace {

std::vector<std::size_t> starts_of(const std::vector<int>& counts) {
  std::vector<std::size_t> starts{0};
  for (const int count : counts) starts.push_back(starts.back() + count * sizeof(float));
  return starts;
}

/// In floats, with a margin for the next searches.
std::size_t room_for(std::size_t bytes) { return (bytes + bytes / 4) / sizeof(float) + 1; }

}  // namespace

Mailbox::Mailbox(Peers& peers, Mail mail, bool is_in_place)
    : peers_(&peers), tag_(static_cast<int>(mail)), is_in_place_(is_in_place), starts_there_(peers.size()) {
  if (peers.neighbours() == nullptr) return;
  fetch_ = cpu::make_kernel("fetch_mail", [this](const cpu::Work& work, std::byte* inbox) {
    fetch(work.first_group, work.end_group, work.group_count, inbox);
  });
}

void Mailbox::resize(const std::vector<int>& sent, const std::vector<int>& received) {
  out_.starts = starts_of(sent);
  in_.starts = starts_of(received);
  if (is_in_place_) return;
  if (peers_->neighbours() != nullptr) share_outbox();
  make_room(out_);
  make_room(in_);
}

void Mailbox::make_room(Box& box) {
  if (box.bytes() < box.floats.size() * sizeof(float)) return;
  Device& device = peers_->device();
  box.floats = device.allocate<float>(room_for(box.bytes()));
  const bool is_in_reach =
      box.floats.memory()->address() != nullptr && (device.is_cpu() || peers_->ranks().takes_device_memory());
  if (!is_in_reach) box.staging = device.allocate_pinned(box.floats.memory()->bytes());
}

void Mailbox::share_outbox() {
  Communicator& neighbours = *peers_->neighbours();
  if (neighbours.size() == 1 || !neighbours.any(out_.bytes() >= out_.floats.size() * sizeof(float))) return;
  const std::size_t room = std::max(room_for(out_.bytes()), out_.floats.size());
  out_.floats = {};
  outboxes_.reset();
  outboxes_ = neighbours.share_memory(room * sizeof(float));
  if (!outboxes_) return;
  out_.floats = {cpu::borrow_memory(peers_->device(), {outboxes_->parts[neighbours.rank()], room * sizeof(float)}),
                 room};
}

const std::byte* Mailbox::outbox_of(int rank) const {
  const int neighbour = peers_->neighbour_of(rank);
  return outboxes_ && neighbour >= 0 ? outboxes_->parts[neighbour] : nullptr;
}

void Mailbox::send(Plan& plan) {
  const auto call = [this] {
    Device& device = peers_->device();
    // For a GPU the host must first queue the tasks that are to run meanwhile.
    if (device.is_cpu()) return post();
    if (out_.staging) device.queue_read(*out_.floats.memory(), *out_.staging, out_.bytes());
    packed_ = device.mark();
  };
  plan.call_host(call, HostWork::sends);
}

const Buffer<float>& Mailbox::receive(Plan& plan) {
  const auto call = [this] {
    if (const std::unique_ptr<Event> packed = std::move(packed_)) {
      packed->wait();
      post();
    }
    // For the sends too: with many transports, a message moves only while both ends are inside MPI.
    peers_->wait(transfers_);
    if (in_.staging) peers_->device().queue_write(*in_.staging, *in_.floats.memory(), in_.bytes());
  };
  plan.call_host(call, HostWork::receives);
  if (outboxes_ && in_.bytes() > 0)
    plan.launch(*fetch_, peers_->device().properties().compute_units, writes(in_.floats));
  return in_.floats;
}

void Mailbox::post() {
  Communicator& ranks = peers_->ranks();
  const auto message = [this](Box& box, int rank, std::size_t& start) {
    if (is_in_place_) return std::span<std::byte>();
    if (outbox_of(rank) != nullptr) return std::as_writable_bytes(std::span<std::size_t>(&start, 1));
    std::byte* data = box.staging ? box.staging->data() : box.floats.memory()->address();
    return std::span(data + box.starts[rank], box.bytes_of(rank));
  };
  const auto has_mail = [&](const Box& box, int rank) {
    return is_in_place_ ? rank != ranks.rank() : box.bytes_of(rank) > 0;
  };
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (has_mail(in_, rank)) transfers_.push_back(ranks.receive(message(in_, rank, starts_there_[rank]), rank, tag_));
  }
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (!has_mail(out_, rank)) continue;
    transfers_.push_back(ranks.send(message(out_, rank, out_.starts[rank]), rank, tag_));
    peers_->count_message(out_.bytes_of(rank));
  }
}

void Mailbox::fetch(int first_piece, int end_piece, int pieces, std::byte* inbox) const {
  // A thread takes one stretch of the inbox, which is mostly the one that it then unpacks.
  const std::size_t first_byte = in_.bytes() * first_piece / pieces;
  const std::size_t end_byte = in_.bytes() * end_piece / pieces;
  for (int rank = 0; rank < peers_->size(); ++rank) {
    const std::byte* outbox = outbox_of(rank);
    if (outbox == nullptr) continue;
    const std::size_t first = std::max(first_byte, in_.starts[rank]);
    const std::size_t end = std::min(end_byte, in_.starts[rank + 1]);
    if (first < end) std::memcpy(inbox + first, outbox + starts_there_[rank] + (first - in_.starts[rank]), end - first);
  }
}

}  // namespace octomd
