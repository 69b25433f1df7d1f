#include "device/gpu/driver.h"

#include <array>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"

namespace octomd::gpu {

void Driver::check(Status status, const char* action, const char* remedy) const {
  if (status == success) return;
  const char* meaning = nullptr;
  error_text(status, &meaning);
  throw Error(ErrorKind::device,
              text("{} could not {}: {} (error {})", vendor == Vendor::nvidia ? "CUDA" : "HIP", action,
                   meaning != nullptr ? meaning : "unknown cause", status),
              status == error_out_of_memory ? "stop other programs that use the GPU, or choose another" : remedy);
}

Owned<StreamEvent> Driver::new_event(unsigned flags) const {
  return create("create an event", event_create, event_destroy, flags);
}

Owned<Module> Driver::load(const std::string& image) const {
  return create("load a kernel", module_load, module_unload, image.data());
}

std::string Driver::name_of(int device) const {
  std::array<char, 256> name{};
  check(device_name(name.data(), name.size() - 1, device), "name the GPU");
  return name.data();
}

std::size_t Driver::memory_of(int device) const {
  std::size_t bytes = 0;
  check(device_memory(&bytes, device), "describe the GPU");
  return bytes;
}

int Driver::version_number() const {
  int number = 0;
  check(version(&number), "tell its version");
  return number;
}

void throw_no_gpu(const char* driver, std::initializer_list<const char*> variables, const char* remedy) {
  const std::string message = text("{} finds no GPU", driver);
  for (const char* variable : variables) {
    if (const char* visible = std::getenv(variable)) {
      throw Error(ErrorKind::device, message, text("check {}, which is '{}'", variable, visible));
    }
  }
  throw Absence(message, remedy);
}

Queue::Queue(const Driver& driver, std::unique_ptr<Context> context) : driver_(&driver), context_(std::move(context)) {
  stream_ = enter().create("create a stream", driver.stream_create, driver.stream_destroy, stream_non_blocking);
}

}  // namespace octomd::gpu
