#include "engine/frame_writer.h"

namespace octomd {
namespace {

constexpr std::size_t most_waiting_bytes = std::size_t{64} << 20;

std::size_t bytes_of(const Frame& frame) {
  return sizeof(Frame) + frame.energies.size() * sizeof(Observable) +
         (frame.positions.size() + frame.velocities.size() + frame.forces.size()) * sizeof(Vec3f);
}

}  // namespace

FrameWriter::FrameWriter(std::vector<Reporter*> reporters)
    : reporters_(std::move(reporters)), thread_([this] { work(); }) {}

FrameWriter::~FrameWriter() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void FrameWriter::push(Frame frame) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || waiting_bytes_ < most_waiting_bytes; });
  if (failure_) std::rethrow_exception(failure_);
  waiting_bytes_ += bytes_of(frame);
  waiting_.push_back(std::move(frame));
  changed_.notify_all();
}

void FrameWriter::flush() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || waiting_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

void FrameWriter::set_reporters(std::vector<Reporter*> reporters) {
  flush();
  const std::scoped_lock lock(mutex_);
  reporters_ = std::move(reporters);
}

void FrameWriter::work() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    const Frame& frame = waiting_.front();
    std::exception_ptr failure;
    lock.unlock();
    try {
      for (Reporter* reporter : reporters_) {
        if (reporter->needs(frame.place).any()) reporter->report(frame);
      }
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    waiting_bytes_ -= bytes_of(frame);
    waiting_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace octomd
