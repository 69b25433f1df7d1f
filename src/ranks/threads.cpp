#include "ranks/threads.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>

namespace octomd {
namespace {

/// Holds copies of the messages between all threads of a run, so that sending never waits.
class PostOffice {
 public:
  struct Address {
    std::int64_t group;
    int from, to, tag;
    std::int64_t serial;
    auto operator<=>(const Address&) const = default;
  };

  PostOffice(int threads, int threads_per_node) : node_size(threads_per_node), boxes_(threads) {}

  /// It lasts as long as the office, since a rank that fails does not wait for those that read it.
  std::byte* allocate(int thread, std::size_t bytes) {
    auto& lines = boxes_.at(thread).shared.emplace_back(bytes / sizeof(Line) + 1);
    return lines.front().bytes.data();
  }

  std::int64_t new_group() { return ++groups_; }

  void post(const Address& address, std::span<const std::byte> bytes) {
    std::vector<std::byte> letter(bytes.begin(), bytes.end());
    Box& box = boxes_.at(address.to);
    {
      const std::scoped_lock lock(box.mutex);
      box.letters.emplace(address, std::move(letter));
    }
    box.changed.notify_all();
  }

  void collect(const Address& address, std::span<std::byte> bytes) {
    Box& box = boxes_.at(address.to);
    std::unique_lock lock(box.mutex);
    box.changed.wait(lock, [&] { return box.is_closed || box.letters.contains(address); });
    const auto letter = box.letters.extract(address);
    lock.unlock();
    if (!letter) throw AnotherRankFailed();
    if (letter.mapped().size() > bytes.size()) throw std::logic_error("a message is longer than its buffer");
    std::ranges::copy(letter.mapped(), bytes.begin());
  }

  void close() {
    for (Box& box : boxes_) {
      const std::scoped_lock lock(box.mutex);
      box.is_closed = true;
      box.changed.notify_all();
    }
  }

  const int node_size;

 private:
  struct alignas(SharedMemory::alignment) Line {
    std::array<std::byte, SharedMemory::alignment> bytes;
  };
  struct Box {
    std::vector<std::vector<Line>> shared;
    std::mutex mutex;
    std::condition_variable changed;
    std::map<Address, std::vector<std::byte>> letters;
    bool is_closed = false;
  };

  std::vector<Box> boxes_;
  std::atomic<std::int64_t> groups_ = 0;
};

class Delivery : public Transfer {
 public:
  explicit Delivery(std::function<void()> finish = {}) : finish_(std::move(finish)) {}
  void wait() override {
    if (finish_) std::exchange(finish_, {})();
  }

 private:
  std::function<void()> finish_;
};

class ThreadCommunicator : public Communicator {
 public:
  /// `threads` has each rank's box in the office.
  ThreadCommunicator(std::shared_ptr<PostOffice> office, std::int64_t group, int own, std::vector<int> threads)
      : Communicator(own, static_cast<int>(threads.size())),
        office_(std::move(office)),
        group_(group),
        threads_(std::move(threads)) {}

  bool are_threads() const override { return true; }

  std::unique_ptr<Communicator> split(int colour) override {
    const std::int64_t group = all_gather_one(office_->new_group()).front();
    const std::vector<int> colours = all_gather_one(colour);
    std::vector<int> threads;
    for (int other = 0; other < size(); ++other) {
      if (colours[other] == colour) threads.push_back(threads_[other]);
    }
    const auto own = std::count(colours.begin(), colours.begin() + rank(), colour);
    return std::make_unique<ThreadCommunicator>(office_, group, own, std::move(threads));
  }

  std::unique_ptr<Communicator> split_by_node() override { return split(threads_[rank()] / office_->node_size); }

  std::unique_ptr<SharedMemory> share_memory(std::size_t bytes) override {
    auto memory = std::make_unique<SharedMemory>();
    memory->parts = all_gather_one(office_->allocate(threads_[rank()], bytes));
    return memory;
  }

  std::unique_ptr<Transfer> send(std::span<const std::byte> bytes, int to, int tag) override {
    post(bytes, to, tag);
    return std::make_unique<Delivery>();
  }

  std::unique_ptr<Transfer> receive(std::span<std::byte> bytes, int from, int tag) override {
    return std::make_unique<Delivery>(
        [this, bytes, address = next_from(from, tag)] { office_->collect(address, bytes); });
  }

  void reduce(std::span<double> values, Reduction reduction) override { reduce_in_order(values, reduction); }
  void reduce(std::span<std::int64_t> values, Reduction reduction) override { reduce_in_order(values, reduction); }

  void broadcast_bytes(std::span<std::byte> bytes, int root) override {
    if (rank() != root) return office_->collect(next_from(root), bytes);
    for (int to = 0; to < size(); ++to) {
      if (to != root) post(bytes, to);
    }
  }

  void all_gather_bytes(const void* own, void* all, Sizes sizes) override {
    for (int to = 0; to < size(); ++to) post({static_cast<const std::byte*>(own), sizes[rank()]}, to);
    collect_from_all(all, sizes);
  }

  void all_to_all_bytes(const void* sent, Sizes sent_sizes, void* received, Sizes received_sizes) override {
    const auto* part = static_cast<const std::byte*>(sent);
    for (int to = 0; to < size(); part += sent_sizes[to++]) post({part, sent_sizes[to]}, to);
    collect_from_all(received, received_sizes);
  }

 private:
  static constexpr int collective_tag = -1;

  void post(std::span<const std::byte> bytes, int to, int tag = collective_tag) {
    office_->post({group_, rank(), threads_.at(to), tag, sent_[{to, tag}]++}, bytes);
  }

  PostOffice::Address next_from(int from, int tag = collective_tag) {
    return {group_, from, threads_[rank()], tag, received_[{from, tag}]++};
  }

  void collect_from_all(void* all, Sizes sizes) {
    auto* part = static_cast<std::byte*>(all);
    for (int from = 0; from < size(); part += sizes[from++]) office_->collect(next_from(from), {part, sizes[from]});
  }

  template <typename T>
  void reduce_in_order(std::span<T> values, Reduction reduction) {
    std::vector<T> all(values.size() * size());
    all_gather_bytes(values.data(), all.data(), std::vector(size(), values.size_bytes()));
    std::copy_n(all.begin(), values.size(), values.begin());
    for (std::size_t index = values.size(); index < all.size(); ++index) {
      T& value = values[index % values.size()];
      value = reduction == Reduction::sum ? value + all[index] : std::max(value, all[index]);
    }
  }

  std::shared_ptr<PostOffice> office_;
  std::int64_t group_;
  std::vector<int> threads_;
  std::map<std::pair<int, int>, std::int64_t> sent_, received_;  // Counts, by the other rank and the tag.
};

}  // namespace

std::unique_ptr<Communicator> single_rank() {
  return std::make_unique<ThreadCommunicator>(std::make_shared<PostOffice>(1, 1), 0, 0, std::vector{0});
}

void run_on_threads(int count, const std::function<void(Communicator&)>& body, int node_size) {
  const auto office = std::make_shared<PostOffice>(count, node_size);
  std::vector<int> everyone(count);
  std::iota(everyone.begin(), everyone.end(), 0);

  std::exception_ptr failure;
  std::atomic_flag has_failed;
  const auto fail = [&] {
    if (!has_failed.test_and_set()) failure = std::current_exception();
    office->close();
  };
  const auto run = [&](int rank) {
    try {
      ThreadCommunicator ranks(office, 0, rank, everyone);
      body(ranks);
    } catch (...) {
      fail();
    }
  };
  {
    std::vector<std::jthread> threads;
    try {
      for (int rank = 1; rank < count; ++rank) threads.emplace_back(run, rank);
      run(0);
    } catch (...) {
      fail();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace octomd
