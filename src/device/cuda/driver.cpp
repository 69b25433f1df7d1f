#include "device/cuda/driver.h"

#include "base/error.h"
#include "base/text.h"

namespace octomd::cuda {

const Driver& driver() {
  static const Driver functions;
  return functions;
}

void check(Status status, const char* action, const char* remedy) {
  if (status == success) return;
  const char* meaning = nullptr;
  driver().error_text(status, &meaning);
  throw Error(ErrorKind::device,
              text("CUDA could not {}: {} (error {})", action, meaning != nullptr ? meaning : "unknown cause", status),
              status == error_out_of_memory ? "stop other programs that use the GPU, or choose another" : remedy);
}

Queue::Queue(int device) : device_(device) {
  check(driver().context_retain(&context_, device), "open the GPU");
  enter();
  stream_ = create("create a stream", driver().stream_create, stream_non_blocking);
}

Queue::~Queue() {
  drain();
  stream_.reset();
  driver().context_release(device_);
}

void Queue::drain() const {
  enter();
  driver().stream_wait(stream());
}

}  // namespace octomd::cuda
