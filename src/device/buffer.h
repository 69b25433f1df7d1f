#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace octomd {

/// The host's twins of the kernels' vector types.
struct alignas(8) Float2 {
  float x = 0, y = 0;
};
struct alignas(16) Float4 {
  float x = 0, y = 0, z = 0, w = 0;
};
struct alignas(8) Int2 {
  std::int32_t x = 0, y = 0;
};
struct alignas(16) Int4 {
  std::int32_t x = 0, y = 0, z = 0, w = 0;
};

/// An allocation on a device. Each back end derives its own.
class Memory {
 public:
  explicit Memory(std::size_t bytes) : bytes_(bytes) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  std::size_t bytes() const { return bytes_; }
  /// Where the device finds it, or null if the back end keeps that to itself.
  virtual std::byte* address() const { return nullptr; }

 private:
  std::size_t bytes_;
};

/// Host memory that a device can copy into while it runs on.
class PinnedMemory {
 public:
  virtual ~PinnedMemory() = default;
  virtual std::byte* data() = 0;

  template <typename T>
  T* as() {
    return static_cast<T*>(static_cast<void*>(data()));
  }
};

/// An array on a device. Copies share it, and a plan keeps the arrays that it names alive.
/// A default-constructed one has no memory; a kernel may be given it, but must not touch it.
template <typename T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(std::shared_ptr<Memory> memory, std::size_t size) : memory_(std::move(memory)), size_(size) {}

  std::size_t size() const { return size_; }
  const std::shared_ptr<Memory>& memory() const { return memory_; }

 private:
  std::shared_ptr<Memory> memory_;
  std::size_t size_ = 0;
};

}  // namespace octomd
