#pragma once

#include "device/gpu/driver.h"
#include "device/jit/jit_device.h"

namespace octomd::gpu {

/// What the cuda and hip back ends share: all but compiling kernels and replaying plans.
class GpuDevice : public JitDevice {
 public:
  GpuDevice(DeviceProperties properties, const Driver& driver, std::unique_ptr<Context> context)
      : properties_(std::move(properties)), queue_(driver, std::move(context)) {}
  ~GpuDevice() override;

  const DeviceProperties& properties() const final { return properties_; }
  std::vector<double> profile(const Plan& plan) final;

  std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) final;
  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) final;

  void write_bytes(Memory& to, const void* from, std::size_t bytes) final;
  void read_bytes(const Memory& from, void* to, std::size_t bytes) final;
  void queue_copy(const Memory& from, Memory& to, std::size_t bytes) final;
  void queue_read(const Memory& from, PinnedMemory& to, std::size_t bytes) final;
  void queue_write(PinnedMemory& from, Memory& to, std::size_t bytes) final;
  void queue_import(const void* from, Memory& to) final;
  std::unique_ptr<Event> mark() final;
  void queue_wait(Event& event) final;

 protected:
  const Queue& queue() const { return queue_; }

 private:
  void enqueue_write(const void* from, Memory& to, std::size_t bytes);
  void enqueue_read(const Memory& from, void* to, std::size_t bytes);

  DeviceProperties properties_;
  Queue queue_;
};

}  // namespace octomd::gpu
