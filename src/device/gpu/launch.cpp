#include "device/gpu/launch.h"

#include "device/gpu/memory.h"

namespace octomd::gpu {
namespace {

const void* value_of(const Argument& argument) {
  static constexpr Address null = 0;
  if (argument.access == Access::value) return argument.value.data();
  return argument.memory ? &GpuMemory::address_of(*argument.memory) : &null;
}

}  // namespace

Launch::Launch(const Task& task)
    : spec(&task.kernel->spec()),
      function(static_cast<GpuEntry&>(JitDevice::entry_of(task)).function),
      groups(task.groups),
      group_size(spec->group_size),
      shared_bytes(spec->large_local_bytes) {
  arguments.reserve(task.arguments.size());
  // The driver only reads through these.
  for (const Argument& argument : task.arguments) arguments.push_back(const_cast<void*>(value_of(argument)));
}

void Launch::enqueue(const Driver& driver, Stream* stream) {
  const Status status =
      driver.launch(function, groups, 1, 1, group_size, 1, 1, shared_bytes, stream, arguments.data(), nullptr);
  if (status != success) driver.check(status, text("launch {}", spec->name).c_str());
}

}  // namespace octomd::gpu
