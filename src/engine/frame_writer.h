#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "model/frame.h"

namespace octomd {

/// Hands frames to reporters on a thread of its own, so that the device never waits for a file.
/// What a reporter throws comes out of the next push or flush, and no later frame is reported.
class FrameWriter {
 public:
  explicit FrameWriter(std::vector<Reporter*> reporters);
  FrameWriter(const FrameWriter&) = delete;
  FrameWriter& operator=(const FrameWriter&) = delete;
  /// Reports the frames that are waiting.
  ~FrameWriter();

  /// Waits if the reporters are too far behind.
  void push(Frame frame);

  /// Returns when every frame has been reported.
  void flush();

  /// Flushes first.
  void set_reporters(std::vector<Reporter*> reporters);

 private:
  void work();

  std::vector<Reporter*> reporters_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Frame> waiting_;  ///< A frame stays here until it has been reported.
  std::size_t waiting_bytes_ = 0;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace octomd
