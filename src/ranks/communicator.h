#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

namespace octomd {

enum class Reduction : std::uint8_t { sum, maximum };

/// A message on its way. It must be waited for, and its bytes left alone until then.
class Transfer {
 public:
  virtual ~Transfer() = default;
  virtual void wait() = 0;
};

/// Memory that the ranks of a node can all reach. They must let go of it together.
class SharedMemory {
 public:
  static constexpr std::size_t alignment = 64;

  virtual ~SharedMemory() = default;

  std::vector<std::byte*> parts;  ///< Each rank's.
};

/// A group of ranks, which are processes or threads. All members but `send` and `receive` are collective: every rank
/// calls them, in the same order. Waiting yields the core. A rank that fails just throws: whoever started the ranks
/// ends the others.
class Communicator {
 public:
  using Sizes = std::span<const std::size_t>;

  virtual ~Communicator() = default;

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Whether `send`, `receive` and `all_to_all_bytes` take CUDA's device pointers.
  virtual bool takes_device_memory() const { return false; }

  /// Whether the ranks are threads of one process, so that a pointer means the same to all.
  virtual bool are_threads() const { return false; }

  /// The integer handle of its MPI communicator, for a library that talks through MPI itself.
  virtual std::optional<int> mpi_group() const { return std::nullopt; }

  /// The ranks that give the same colour, in their present order.
  virtual std::unique_ptr<Communicator> split(int colour) = 0;
  /// The ranks that share this one's cores and GPUs.
  virtual std::unique_ptr<Communicator> split_by_node() = 0;

  /// For the ranks of one node: each brings a part of so many bytes. Null if the node has no room.
  virtual std::unique_ptr<SharedMemory> share_memory(std::size_t bytes) = 0;

  /// Messages from one rank to another with the same tag, 0 to 32767, arrive in order. A rank may send to itself.
  [[nodiscard]] virtual std::unique_ptr<Transfer> send(std::span<const std::byte> bytes, int to, int tag) = 0;
  /// The message may be shorter than `bytes`.
  [[nodiscard]] virtual std::unique_ptr<Transfer> receive(std::span<std::byte> bytes, int from, int tag) = 0;

  /// In place. All ranks get the same bits.
  virtual void reduce(std::span<double> values, Reduction reduction) = 0;
  virtual void reduce(std::span<std::int64_t> values, Reduction reduction) = 0;

  // For sizes that all ranks know. The parts of a buffer lie end to end, in the order of the ranks.
  virtual void broadcast_bytes(std::span<std::byte> bytes, int root) = 0;
  virtual void all_gather_bytes(const void* own, void* all, Sizes sizes) = 0;
  virtual void all_to_all_bytes(const void* sent, Sizes sent_sizes, void* received, Sizes received_sizes) = 0;

  void barrier() { sum(std::int64_t{0}); }

  /// Of a double or a std::int64_t.
  template <typename T>
  T sum(T value) {
    reduce(std::span<T>(&value, 1), Reduction::sum);
    return value;
  }
  template <typename T>
  T maximum(T value) {
    reduce(std::span<T>(&value, 1), Reduction::maximum);
    return value;
  }
  bool any(bool value) { return maximum(std::int64_t{value}) != 0; }

  /// Makes a vector or a string equal to the root's.
  template <typename Sequence>
  void broadcast(Sequence& values, int root) {
    static_assert(std::is_trivially_copyable_v<typename Sequence::value_type>);
    std::size_t count = values.size();
    broadcast_bytes(std::as_writable_bytes(std::span(&count, 1)), root);
    values.resize(count);
    broadcast_bytes(std::as_writable_bytes(std::span(values)), root);
  }

  /// Each rank's value.
  template <typename T>
  std::vector<T> all_gather_one(const T& own) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_);
    all_gather_bytes(&own, all.data(), std::vector(size_, sizeof(T)));
    return all;
  }

  /// Each rank's vector or string, of any length.
  template <typename Sequence>
  std::vector<Sequence> all_gather(const Sequence& own) {
    const std::vector<std::size_t> sizes = all_gather_one(std::span(own).size_bytes());
    Sequence all = room_for<Sequence>(sizes);
    all_gather_bytes(own.data(), all.data(), sizes);
    return cut(all, sizes);
  }

  /// Takes a vector or string of any length for each rank, and returns the one from each rank.
  template <typename Sequence>
  std::vector<Sequence> all_to_all(const std::vector<Sequence>& parts) {
    Sequence sent;
    std::vector<std::size_t> sent_sizes;
    for (const Sequence& part : parts) {
      sent.insert(sent.end(), part.begin(), part.end());
      sent_sizes.push_back(std::span(part).size_bytes());
    }
    std::vector<std::size_t> sizes(size_);
    const std::vector one_each(size_, sizeof(std::size_t));
    all_to_all_bytes(sent_sizes.data(), one_each, sizes.data(), one_each);
    Sequence received = room_for<Sequence>(sizes);
    all_to_all_bytes(sent.data(), sent_sizes, received.data(), sizes);
    return cut(received, sizes);
  }

 protected:
  Communicator(int rank, int size) : rank_(rank), size_(size) {}

 private:
  template <typename Sequence>
  static Sequence room_for(Sizes sizes) {
    using Value = typename Sequence::value_type;
    static_assert(std::is_trivially_copyable_v<Value>);
    return Sequence(std::reduce(sizes.begin(), sizes.end()) / sizeof(Value), Value{});
  }

  template <typename Sequence>
  static std::vector<Sequence> cut(const Sequence& all, Sizes sizes) {
    std::vector<Sequence> parts;
    auto start = all.begin();
    for (const std::size_t bytes : sizes) {
      parts.emplace_back(start, start + bytes / sizeof *start);
      start += parts.back().size();
    }
    return parts;
  }

  int rank_, size_;
};

}  // namespace octomd
