#include "device/gpu/gpu_device.h"

#include <chrono>

#include "device/gpu/memory.h"
#include "device/gpu/profile.h"

namespace octomd::gpu {
namespace {

class GpuEvent final : public Event {
 public:
  explicit GpuEvent(const Queue& queue) : queue_(&queue) {
    const Driver& driver = queue.enter();
    event_ = driver.new_event(event_blocking | event_untimed);
    driver.check(driver.event_record(event_.get(), queue.stream()), "record an event");
  }
  ~GpuEvent() override { queue_->enter(); }

  StreamEvent* handle() const { return event_.get(); }

  void wait() override { poll_then_sleep(std::chrono::microseconds(300)); }
  void wait_closely() override { poll_then_sleep(std::chrono::milliseconds(5)); }

 private:
  // Waking from sleep takes longer than a short wait.
  void poll_then_sleep(std::chrono::microseconds polling) {
    const Driver& driver = queue_->enter();
    const auto deadline = std::chrono::steady_clock::now() + polling;
    Status status = error_not_ready;
    while (status == error_not_ready && std::chrono::steady_clock::now() < deadline) {
      status = driver.event_query(event_.get());
    }
    driver.check(status == error_not_ready ? driver.event_wait(event_.get()) : status, "finish its work");
  }

  const Queue* queue_;
  Owned<StreamEvent> event_;
};

}  // namespace

GpuDevice::~GpuDevice() {
  queue_.drain();
  unload_programs();
}

std::vector<double> GpuDevice::profile(const Plan& plan) {
  Plan idle;
  idle.launch(kernel({.file = "device/gpu/idle.kernel", .name = "idle"}), 1, 0);
  queue_.enter();
  resolve(idle);
  resolve(plan);
  return time_tasks(queue_, plan.tasks(), idle.tasks().front());
}

std::shared_ptr<Memory> GpuDevice::allocate_bytes(std::size_t bytes) {
  const Driver& driver = queue_.enter();
  const std::size_t size = std::max<std::size_t>(bytes, 1);
  Address address = 0;
  const Status status = size > properties_.memory_bytes ? error_out_of_memory : driver.allocate(&address, size);
  if (status == error_out_of_memory) throw meter().out_of_memory(properties_.name, bytes, properties_.memory_bytes);
  driver.check(status, "allocate a buffer");
  auto memory = std::make_shared<GpuMemory>(meter(), bytes, queue_, address);
  driver.check(driver.fill(address, 0, size, queue_.stream()), "clear a buffer");
  return memory;
}

std::unique_ptr<PinnedMemory> GpuDevice::allocate_pinned(std::size_t bytes) {
  return std::make_unique<GpuPinnedMemory>(queue_, bytes);
}

void GpuDevice::write_bytes(Memory& to, const void* from, std::size_t bytes) {
  enqueue_write(from, to, bytes);
  finish();
}

void GpuDevice::read_bytes(const Memory& from, void* to, std::size_t bytes) {
  finish();  // The copy would wait too, but by spinning.
  enqueue_read(from, to, bytes);
  const Driver& driver = queue_.enter();
  driver.check(driver.stream_wait(queue_.stream()), "copy from the GPU");
}

void GpuDevice::queue_copy(const Memory& from, Memory& to, std::size_t bytes) {
  check_copy(from, bytes);
  check_copy(to, bytes);
  if (bytes == 0) return;
  const Driver& driver = queue_.enter();
  driver.check(driver.copy(GpuMemory::address_of(to), GpuMemory::address_of(from), bytes, queue_.stream()),
               "copy on the GPU");
}

void GpuDevice::queue_read(const Memory& from, PinnedMemory& to, std::size_t bytes) {
  enqueue_read(from, to.data(), bytes);
}

void GpuDevice::queue_write(PinnedMemory& from, Memory& to, std::size_t bytes) {
  enqueue_write(from.data(), to, bytes);
}

void GpuDevice::queue_import(const void* from, Memory& to) {
  const Driver& driver = queue_.enter();
  driver.check(driver.copy(GpuMemory::address_of(to), std::bit_cast<Address>(from), to.bytes(), queue_.stream()),
               "copy from the caller's array");
}

std::unique_ptr<Event> GpuDevice::mark() { return std::make_unique<GpuEvent>(queue_); }

void GpuDevice::queue_wait(Event& event) {
  const Driver& driver = queue_.enter();
  driver.check(driver.stream_await(queue_.stream(), static_cast<GpuEvent&>(event).handle(), 0), "wait for another GPU");
}

void GpuDevice::enqueue_write(const void* from, Memory& to, std::size_t bytes) {
  check_copy(to, bytes);
  if (bytes == 0) return;
  const Driver& driver = queue_.enter();
  driver.check(driver.copy_in(GpuMemory::address_of(to), from, bytes, queue_.stream()), "copy to the GPU");
}

void GpuDevice::enqueue_read(const Memory& from, void* to, std::size_t bytes) {
  check_copy(from, bytes);
  if (bytes == 0) return;
  const Driver& driver = queue_.enter();
  driver.check(driver.copy_out(to, GpuMemory::address_of(from), bytes, queue_.stream()), "copy from the GPU");
}

}  // namespace octomd::gpu
