#include "device/cpu/thread_team.h"

#include <chrono>
#include <utility>

#include "base/error.h"
#include "base/spin.h"
#include "base/text.h"
#include "device/cpu/processors.h"

namespace octomd::cpu {
namespace {

constexpr std::uint64_t one_piece = std::uint64_t{1} << 32;

bool has_piece(std::uint64_t cursor) { return cursor / one_piece < cursor % one_piece; }

#if defined(__x86_64__)
constexpr std::uint64_t flush_denormals = 0x8040;
std::uint64_t float_mode() { return __builtin_ia32_stmxcsr(); }
void set_float_mode(std::uint64_t mode) { __builtin_ia32_ldmxcsr(static_cast<unsigned>(mode)); }
#else
constexpr std::uint64_t flush_denormals = 1 << 24;
std::uint64_t float_mode() {
  std::uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void set_float_mode(std::uint64_t mode) { asm volatile("msr fpcr, %0" ::"r"(mode)); }
#endif

/// Most waits are shorter than waking a thread. Returns whether the condition came true in time.
template <typename Condition, typename Pause>
bool poll(Condition condition, Pause between_bursts) {
  const auto bedtime = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
  do {
    for (int attempt = 0; attempt < 128; ++attempt) {
      if (condition()) return true;
      relax();
    }
    between_bursts();
  } while (std::chrono::steady_clock::now() < bedtime);
  return false;
}

}  // namespace

ThreadTeam::Membership::Membership(const ThreadTeam& team, int member) : former_float_mode_(float_mode()) {
  set_float_mode(former_float_mode_ | flush_denormals);
  if (team.cpus_.empty()) return;
  const std::vector<int> own{team.cpus_[member]};
  if (std::vector<int> allowed = allowed_cpus(); allowed != own) {
    former_cpus_ = std::move(allowed);
    restrict_thread_to(own);
  }
}

ThreadTeam::Membership::~Membership() {
  set_float_mode(former_float_mode_);
  if (!former_cpus_.empty()) restrict_thread_to(former_cpus_);
}

ThreadTeam::ThreadTeam(int size, std::vector<int> cpus) : lanes_(size), cpus_(std::move(cpus)) {
  try {
    for (int member = 1; member < size; ++member) threads_.emplace_back([this, member] { serve(member); });
  } catch (const std::system_error& error) {
    dismiss();
    throw Error(ErrorKind::device, text("cannot start {} threads: {}", size, error.what()), "ask for fewer with -nt");
  }
}

ThreadTeam::~ThreadTeam() { dismiss(); }

void ThreadTeam::dismiss() {
  stopping_ = true;
  ++round_;
  round_.notify_all();
}

void ThreadTeam::run(int pieces, const Work& work) {
  work_ = &work;
  unfinished_ = pieces * size();
  for (Lane& lane : lanes_) lane.cursor.store(pieces, std::memory_order_release);
  ++round_;
  round_.notify_all();
  take_pieces(0);

  // Everything waits for this thread, and on a busy machine yielding would lose it the core for a whole time slice.
  const auto is_done = [this] { return unfinished_ == 0; };
  if (poll(is_done, [] {})) return;
  std::unique_lock lock(mutex_);
  finished_.wait(lock, is_done);
}

void ThreadTeam::serve(int member) {
  const Membership membership(*this, member);
  for (int round = round_; !stopping_; round = round_) {
    take_pieces(member);
    if (!poll([&] { return round_ != round; }, std::this_thread::yield)) round_.wait(round);
  }
}

void ThreadTeam::take_pieces(int member) {
  int done = 0;
  for (int turn = 0; turn < size(); ++turn) {
    const int lane = (member + turn) % size();
    std::atomic<std::uint64_t>& cursor = lanes_[lane].cursor;
    while (has_piece(cursor.load(std::memory_order_relaxed))) {
      const std::uint64_t claim = cursor.fetch_add(one_piece, std::memory_order_acquire);
      if (!has_piece(claim)) break;
      (*work_)(member, lane, static_cast<int>(claim / one_piece));
      ++done;
    }
  }
  const bool was_last = done > 0 && unfinished_.fetch_sub(done) == done;
  if (!was_last || member == 0) return;
  const std::scoped_lock lock(mutex_);
  finished_.notify_one();
}

}  // namespace octomd::cpu
