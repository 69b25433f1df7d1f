#pragma once

#include <utility>

#include "device/device.h"

namespace octomd::testing {

/// Passes everything on to another device. A test overrides what it wants to count or to spoil.
class ForwardingDevice : public Device {
 public:
  explicit ForwardingDevice(Device& device) : device_(&device) {}

  const DeviceProperties& properties() const override { return device_->properties(); }
  void make_reproducible() override {}
  Kernel& kernel(const KernelSpec& spec) override { return device_->kernel(spec); }
  std::vector<double> profile(const Plan& plan) override { return device_->profile(plan); }
  std::shared_ptr<Memory> allocate_bytes(std::size_t bytes) override { return device_->allocate_bytes(bytes); }
  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override { return device_->allocate_pinned(bytes); }
  void write_bytes(Memory& to, const void* from, std::size_t bytes) override { device_->write_bytes(to, from, bytes); }
  void read_bytes(const Memory& from, void* to, std::size_t bytes) override { device_->read_bytes(from, to, bytes); }
  void queue_copy(const Memory& from, Memory& to, std::size_t bytes) override { device_->queue_copy(from, to, bytes); }
  void queue_read(const Memory& from, PinnedMemory& to, std::size_t bytes) override {
    device_->queue_read(from, to, bytes);
  }
  void queue_write(PinnedMemory& from, Memory& to, std::size_t bytes) override {
    device_->queue_write(from, to, bytes);
  }
  std::unique_ptr<Event> mark() override { return device_->mark(); }

 protected:
  std::unique_ptr<Executable> prepare_tasks(Plan plan) override { return device_->prepare(std::move(plan)); }

 private:
  Device* device_;
};

/// Another device, with properties that a test may change.
class DisguisedDevice final : public ForwardingDevice {
 public:
  template <typename Change>
  DisguisedDevice(Device& device, Change change) : ForwardingDevice(device), properties_(device.properties()) {
    change(properties_);
  }
  const DeviceProperties& properties() const override { return properties_; }

 private:
  DeviceProperties properties_;
};

}  // namespace octomd::testing
