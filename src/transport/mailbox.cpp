#include "transport/mailbox.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <numeric>
#include <span>
#include <utility>

#include "device/cpu/cpu_device.h"

namespace octomd {
namespace {

std::vector<int> starts_of(const std::vector<int>& quads) {
  std::vector<int> starts{0};
  for (const int count : quads)
    starts.push_back(starts.back() + (count + quads_per_page - 1) / quads_per_page * quads_per_page);
  return starts;
}

/// Takes a number for each rank, and returns the one from each.
std::vector<int> trade(Communicator& ranks, const std::vector<int>& numbers) {
  std::vector<int> received(ranks.size());
  const std::vector one_each(ranks.size(), sizeof(int));
  ranks.all_to_all_bytes(numbers.data(), one_each, received.data(), one_each);
  return received;
}

std::size_t bytes_of(int quads) { return quads * sizeof(Float4); }

std::int64_t quads_between(const std::byte* from, const std::byte* to) {
  return (std::bit_cast<std::intptr_t>(to) - std::bit_cast<std::intptr_t>(from)) / std::intptr_t{sizeof(Float4)};
}

}  // namespace

Mailbox::Mailbox(Peers& peers)
    : peers_(&peers), tag_(peers.mailbox_count_++), sent_starts_(peers.size() + 1), received_starts_(sent_starts_) {}

void Mailbox::allocate_inbox() {
  Device& device = peers_->device();
  const std::size_t size = std::max(received_size(), 1);
  inbox_ = {};
  shared_.reset();
  inboxes_.assign(peers_->size(), nullptr);
  Communicator* neighbours = peers_->neighbours_.get();
  if (neighbours != nullptr && neighbours->size() > 1) shared_ = neighbours->share_memory(size * sizeof(Float4));
  if (shared_) {
    inbox_ = {cpu::borrow_memory(device, {shared_->parts[neighbours->rank()], size * sizeof(Float4)}), size};
    std::ranges::transform(peers_->neighbour_of_rank_, inboxes_.begin(),
                           [&](int neighbour) { return neighbour < 0 ? nullptr : shared_->parts[neighbour]; });
    return;
  }
  inbox_ = device.allocate<Float4>(size);
  device.finish();  // No other device may write before it has been cleared.
  std::byte* own = inbox_.memory()->address();
  if (peers_->are_joined()) {
    inboxes_ = peers_->all_gather_one(own);
  } else if (device.is_cpu() || (device.properties().backend == "cuda" && peers_->ranks().takes_device_memory())) {
    inboxes_[peers_->rank()] = own;
  }
}

void Mailbox::resize(const std::vector<int>& quads) {
  if (peers_->is_alone()) return;
  Device& device = peers_->device();
  Communicator& ranks = peers_->ranks();
  device.finish();
  sent_starts_ = starts_of(quads);
  received_starts_ = starts_of(trade(ranks, quads));
  if (ranks.any(std::cmp_less(inbox_.size(), std::max(received_size(), 1)))) allocate_inbox();
  const std::vector<int> starts_there = trade(ranks, received_starts_);

  std::vector<int> in_outbox = quads;
  for (int rank = 0; rank < ranks.size(); ++rank) in_outbox[rank] = is_in_reach(rank) ? 0 : quads[rank];
  outbox_starts_ = starts_of(in_outbox);
  outbox_ = {};
  outbox_ = device.allocate<Float4>(outbox_starts_.back() + 1);
  staging_.reset();
  if (!is_in_reach(ranks.rank())) {
    staging_ = std::make_unique<Staging>(device.allocate_pinned(outbox_.memory()->bytes()),
                                         device.allocate_pinned(inbox_.memory()->bytes()));
  }

  const std::byte* origin = (staging_ ? outbox_ : inbox_).memory()->address();
  std::vector<std::int64_t> routes;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const std::int64_t start = is_in_reach(rank)
                                   ? quads_between(origin, inboxes_[rank]) + starts_there[rank]
                                   : quads_between(origin, outbox_.memory()->address()) + outbox_starts_[rank];
    for (int quad = 0; quad < quads[rank]; quad += quads_per_page) routes.push_back(start + quad);
  }
  routes.push_back(0);
  routes_ = device.upload(routes);
  bytes_to_others_ = bytes_of(std::reduce(quads.begin(), quads.end()) - quads[ranks.rank()]);
}

void Mailbox::aim_at(const Memory& target, const std::vector<int>& quads) {
  resize(std::vector(quads.size(), 1));
  std::vector<std::int64_t> routes;
  for (const std::byte* there : peers_->all_gather_one(target.address()))
    routes.push_back(quads_between(inbox_.memory()->address(), there));
  routes_ = peers_->device().upload(routes);
  bytes_to_others_ = bytes_of(std::reduce(quads.begin(), quads.end()) - quads[peers_->rank()]);
}

// Ranks in reach signal each other in every exchange. So an inbox has been read once an exchange that began after its
// last one has ended, which within a step is always so.
void Mailbox::open(Plan& plan) {
  if (peers_->is_alone() || (!peers_->neighbours_ && !peers_->are_joined())) return;
  const auto call = [this] {
    if (peers_->answered_ >= free_after_) return;
    peers_->device().finish();
    peers_->ranks().barrier();
  };
  plan.call_host({.work = HostWork::sends, .call = call, .inbox = inbox_.memory().get()});
}

void Mailbox::signal(Plan& plan) {
  if (peers_->is_alone()) return;
  const auto call = [this] {
    Device& device = peers_->device();
    serial_ = ++peers_->sent_;
    // For a GPU the host must first queue the tasks that are to run meanwhile.
    if (device.is_cpu()) return post();
    if (staging_) device.queue_read(*outbox_.memory(), *staging_->out, bytes_of(sent_size()));
    packed_ = device.mark();
  };
  plan.call_host({.work = HostWork::sends, .call = call, .inbox = inbox_.memory().get(), .bytes = bytes_to_others_});
}

const Buffer<Float4>& Mailbox::receive(Plan& plan) {
  if (peers_->is_alone()) return inbox_;
  const auto call = [this] {
    if (const std::unique_ptr<Event> packed = std::move(packed_)) {
      packed->wait();
      post();
    }
    const auto start = std::chrono::steady_clock::now();
    // For the sends too: with many transports, a message moves only while both ends are inside MPI.
    for (const auto& transfer : std::exchange(transfers_, {})) transfer->wait();
    peers_->seconds_waited_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (staging_) peers_->device().queue_write(*staging_->in, *inbox_.memory(), bytes_of(received_size()));
    peers_->answered_ = std::max(peers_->answered_, serial_);
    free_after_ = peers_->sent_ + 1;
  };
  plan.call_host({.work = HostWork::receives, .call = call, .inbox = inbox_.memory().get()});
  return inbox_;
}

void Mailbox::post() {
  Communicator& ranks = peers_->ranks();
  std::byte* in = staging_ ? staging_->in->data() : inbox_.memory()->address();
  std::byte* out = staging_ ? staging_->out->data() : outbox_.memory()->address();
  const auto part = [&](std::byte* box, const std::vector<int>& starts, int rank) {
    return std::span(box + bytes_of(starts[rank]), is_in_reach(rank) ? 0 : bytes_of(starts[rank + 1] - starts[rank]));
  };
  const auto is_near = [&](int rank) {
    return rank != ranks.rank() && (peers_->are_joined() || peers_->neighbour_of_rank_[rank] >= 0);
  };
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const std::span<std::byte> bytes = part(in, received_starts_, rank);
    if (!bytes.empty() || is_near(rank)) transfers_.push_back(ranks.receive(bytes, rank, tag_));
  }
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const std::span<std::byte> bytes = part(out, outbox_starts_, rank);
    if (!bytes.empty() || is_near(rank)) transfers_.push_back(ranks.send(bytes, rank, tag_));
  }
}

}  // namespace octomd
