#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "device/buffer.h"

namespace octomd {

/// Counts the bytes that a device has handed out.
class MemoryMeter {
 public:
  void add(std::size_t bytes) {
    current_ += bytes;
    peak_ = std::max(peak_, current_);
  }
  void remove(std::size_t bytes) { current_ -= bytes; }
  /// The most at one time, since the last restart.
  std::size_t peak() const { return peak_; }
  void restart() { peak_ = current_; }

  Error out_of_memory(const std::string& device, std::size_t asked, std::size_t total) const {
    constexpr double megabyte = 1e6;
    return {ErrorKind::device,
            text("{} is out of memory: the run needs {:.0f} MB beyond the {:.0f} MB that it holds, of {:.0f} MB in all",
                 device, static_cast<double>(asked) / megabyte, static_cast<double>(current_) / megabyte,
                 static_cast<double>(total) / megabyte),
            "stop other programs that use the device, or choose one with more memory"};
  }

 private:
  std::size_t current_ = 0, peak_ = 0;
};

/// Memory that a meter counts for as long as it lives.
class MeteredMemory : public Memory {
 public:
  MeteredMemory(MemoryMeter& meter, std::size_t size) : Memory(size), meter_(&meter) { meter.add(size); }
  ~MeteredMemory() override { meter_->remove(bytes()); }

 private:
  MemoryMeter* meter_;
};

inline void check_copy(const Memory& memory, std::size_t bytes) {
  if (bytes <= memory.bytes()) return;
  throw Error(ErrorKind::device, text("a copy of {} bytes overruns a buffer of {}", bytes, memory.bytes()));
}

}  // namespace octomd
