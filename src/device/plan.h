#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include "device/buffer.h"
#include "device/kernel.h"

namespace octomd {

/// How a task uses a buffer. Tasks may overlap if they both only read it, or both only add to it atomically.
enum class Access : std::uint8_t { value, read, write, accumulate };

/// A kernel argument: a buffer, or the bytes of a plain value.
struct Argument {
  Access access = Access::value;
  std::shared_ptr<Memory> memory;
  std::vector<std::byte> value;
};

template <typename T>
Argument reads(const Buffer<T>& buffer) {
  return {Access::read, buffer.memory(), {}};
}
/// For a buffer that is written, whether or not it is also read.
template <typename T>
Argument writes(const Buffer<T>& buffer) {
  return {Access::write, buffer.memory(), {}};
}
template <typename T>
Argument adds_to(const Buffer<T>& buffer) {
  return {Access::accumulate, buffer.memory(), {}};
}

/// No buffer if this launch leaves it alone, so that the launch does not wait for the buffer's other users.
template <typename T>
Buffer<T> used_if(bool is_used, const Buffer<T>& buffer) {
  return is_used ? buffer : Buffer<T>{};
}

/// Among tasks that may overlap, urgent ones get the device first. It is for long chains of short kernels.
enum class Priority : std::uint8_t { normal, urgent };

struct Task {
  Kernel* kernel = nullptr;
  int groups = 0;
  Priority priority = Priority::normal;
  std::vector<Argument> arguments;
};

/// A task in a plan for several devices.
struct JointTask {
  int device = 0;
  const Task* task = nullptr;
  std::vector<int> parents;
};

/// What a call on the host does. One that sends or receives touches no buffer but its mailbox.
enum class HostWork : std::uint8_t { anything, sends, receives };

struct HostCall {
  std::size_t tasks_before = 0;
  HostWork work = HostWork::anything;
  std::function<void()> call;
  const Memory* inbox = nullptr;  ///< Of the exchange that it is a part of.
  std::size_t bytes = 0;          ///< What it sends to other ranks.
};

/// Kernel launches that have the effect of running in the order given. The device overlaps those whose buffers allow.
/// A plan is replayed, so a value that changes between runs belongs in a Buffer.
class Plan {
 public:
  /// Adds a launch of `groups` work-groups, or nothing if there are none. Each argument is reads(buffer),
  /// writes(buffer), adds_to(buffer) or a plain value of exactly the kernel's parameter type.
  template <typename... Args>
  void launch(Kernel& kernel, int groups, const Args&... arguments) {
    if (groups > 0) tasks_.push_back({&kernel, groups, priority_, {as_argument(arguments)...}});
  }

  /// Adds a launch with at least `items` work-items.
  template <typename... Args>
  void launch_items(Kernel& kernel, std::int64_t items, const Args&... arguments) {
    const int size = kernel.spec().group_size;
    launch(kernel, static_cast<int>((items + size - 1) / size), arguments...);
  }

  /// Sets the priority of the launches that follow.
  void set_priority(Priority priority) { priority_ = priority; }

  /// Adds a call on the host, which is made once the tasks before it are queued. What it queues comes before the tasks
  /// after it. It ends a CUDA graph, so it is for work that has no kernel: a user's code, or a message.
  void call_host(std::function<void()> call) { call_host(HostCall{.call = std::move(call)}); }
  void call_host(HostCall call) {
    call.tasks_before = tasks_.size();
    calls_.push_back(std::move(call));
  }

  void add(Task task) { tasks_.push_back(std::move(task)); }
  void append(Plan other);

  /// Each piece but the first starts with a call whose work `is_cut`.
  std::vector<Plan> cut_before(const std::function<bool(HostWork)>& is_cut) &&;

  const std::vector<Task>& tasks() const { return tasks_; }
  const std::vector<HostCall>& calls() const { return calls_; }

 private:
  friend class Device;

  static Argument as_argument(const Argument& argument) { return argument; }

  template <typename T>
  static Argument as_argument(const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_same_v<T, bool> && !std::is_pointer_v<T>);
    std::vector<std::byte> bytes(sizeof value);
    std::memcpy(bytes.data(), &value, sizeof value);
    return {Access::value, nullptr, std::move(bytes)};
  }

  std::vector<Task> tasks_;
  std::vector<HostCall> calls_;
  Priority priority_ = Priority::normal;
};

}  // namespace octomd
