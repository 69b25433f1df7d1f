#include "device/cpu/schedule.h"

#include <algorithm>

#include "device/cpu/cpu_kernel.h"
#include "device/dependencies.h"

namespace octomd::cpu {
namespace {

/// More pieces even out the load, but each costs an atomic step.
constexpr int most_pieces_per_lane = 16;
constexpr int blocks_per_collecting_group = 32;

/// With `keep_order`, no task overtakes another, so the order of sums does not depend on where the plan begins.
std::vector<std::vector<const Task*>> split_into_levels(std::span<const Task> tasks, bool keep_order) {
  const std::vector<std::vector<int>> parents = find_parents(tasks);
  std::vector<std::size_t> level_of(tasks.size());
  std::vector<std::vector<const Task*>> levels;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    for (const int parent : parents[i]) level_of[i] = std::max(level_of[i], level_of[parent] + 1);
    if (keep_order && i > 0) level_of[i] = std::max(level_of[i], level_of[i - 1]);
    if (level_of[i] == levels.size()) levels.emplace_back();
    levels[level_of[i]].push_back(&tasks[i]);
  }
  return levels;
}

bool accumulates(const Task& task, const Argument& argument) {
  return argument.memory && combined_access(task, argument) == Access::accumulate;
}

}  // namespace

Schedule::Schedule(std::span<const Task> tasks, std::span<const HostCall> calls, ThreadTeam& team, bool fixed_order)
    : team_(&team), fixed_order_(fixed_order) {
  std::set<Memory*> uncollected;
  std::size_t added = 0;
  for (const HostCall& call : calls) {
    add_tasks(tasks.subspan(added, call.tasks_before - added), uncollected);
    added = call.tasks_before;
    add_phase({{1, [&call](int /*thread*/, int /*first*/, int /*end*/) { call.call(); }}});
  }
  add_tasks(tasks.subspan(added), uncollected);

  std::vector<Job> collections;
  collections.reserve(uncollected.size());
  for (Memory* memory : uncollected) collections.push_back(collection_of(*memory));
  add_phase(std::move(collections));
}

void Schedule::add_tasks(std::span<const Task> tasks, std::set<Memory*>& uncollected) {
  const bool alone = thread_count() == 1;
  for (const std::vector<const Task*>& level : split_into_levels(tasks, alone || fixed_order_)) {
    std::vector<Job> collections;
    std::vector<Job> jobs;
    for (const Task* task : level) {
      jobs.push_back(job_of(*task));
      for (const Argument& argument : task->arguments) {
        if (!alone && accumulates(*task, argument)) {
          uncollected.insert(argument.memory.get());
        } else if (uncollected.erase(argument.memory.get()) > 0) {
          collections.push_back(collection_of(*argument.memory));
        }
      }
    }
    add_phase(std::move(collections));
    add_phase(std::move(jobs));
  }
}

Schedule::Job Schedule::job_of(const Task& task) const {
  const auto& kernel = *static_cast<const CpuKernel*>(task.kernel);
  check_arguments(task, kernel.parameters);

  std::vector<void*> arguments;
  for (const Argument& argument : task.arguments) {
    // A value is only read.
    void* value = argument.access == Access::value ? const_cast<std::byte*>(argument.value.data()) : nullptr;
    arguments.push_back(argument.memory ? CpuMemory::data_of(*argument.memory) : value);
  }

  const int threads = thread_count();
  std::vector<CpuMemory*> targets;
  for (const Argument& argument : task.arguments) {
    if (accumulates(task, argument)) targets.push_back(&CpuMemory::of(*argument.memory));
  }
  std::vector<PartialSums> sums;
  for (int thread = 0; thread < threads; ++thread) {
    for (CpuMemory* target : targets) sums.push_back(target->partial_sums(thread));
  }

  return {task.groups, [&kernel, groups = task.groups, threads, arguments = std::move(arguments),
                        targets = std::move(targets), sums = std::move(sums)](int thread, int first, int end) {
            for (CpuMemory* target : targets) target->open_sums(thread);
            const auto count = static_cast<int>(targets.size());
            kernel.body({first, end, groups, thread, threads, sums.data() + thread * count, count}, arguments.data());
          }};
}

Schedule::Job Schedule::collection_of(Memory& memory) {
  CpuMemory* buffer = &CpuMemory::of(memory);
  const int blocks = buffer->block_count();
  return {(blocks + blocks_per_collecting_group - 1) / blocks_per_collecting_group,
          [buffer, blocks](int /*thread*/, int first, int end) {
            buffer->collect_sums(first * blocks_per_collecting_group,
                                 std::min(blocks, end * blocks_per_collecting_group));
          },
          buffer};
}

void Schedule::add_phase(std::vector<Job> jobs) {
  if (jobs.empty()) return;
  Phase phase{.jobs = std::move(jobs)};
  const bool is_worth_sharing =
      thread_count() > 1 && std::ranges::any_of(phase.jobs, [](const Job& job) { return job.groups > 1; });
  for (int job = 0; is_worth_sharing && job < std::ssize(phase.jobs); ++job) {
    // A collection starts with a wait for the marks, which short pieces would repeat.
    const int most = phase.jobs[job].collected != nullptr ? 2 : most_pieces_per_lane;
    const int parts = std::min((phase.jobs[job].groups - 1) / team_->size() + 1, most);
    for (int part = 0; part < parts; ++part) phase.pieces.push_back({job, part, parts});
  }
  phases_.push_back(std::move(phase));
}

void Schedule::play_virtual_threads(const Phase& phase) const {
  const int lanes = team_->size();
  team_->run((virtual_threads + lanes - 1) / lanes, [&phase, lanes](int /*member*/, int lane, int index) {
    const int thread = virtual_threads * lane / lanes + index;
    if (thread >= virtual_threads * (lane + 1) / lanes) return;
    for (const Job& job : phase.jobs) {
      // Rounding up gives a job of one group to thread 0, as in a phase that is not shared.
      const auto start = [&](std::int64_t t) {
        return static_cast<int>((job.groups * t + virtual_threads - 1) / virtual_threads);
      };
      if (start(thread) < start(thread + 1)) job.body(thread, start(thread), start(thread + 1));
    }
  });
}

void Schedule::run_jobs(const Phase& phase) const {
  if (phase.pieces.empty()) {
    for (const Job& job : phase.jobs) job.body(0, 0, job.groups);
    return;
  }
  if (fixed_order_) {
    play_virtual_threads(phase);
    return;
  }
  const std::int64_t lanes = team_->size();
  team_->run(static_cast<int>(phase.pieces.size()), [&phase, lanes](int thread, int lane, int index) {
    const Piece piece = phase.pieces[index];
    const Job& job = phase.jobs[piece.job];
    const std::int64_t place = lane * piece.parts + piece.part;
    const auto first = static_cast<int>(job.groups * place / (lanes * piece.parts));
    const auto end = static_cast<int>(job.groups * (place + 1) / (lanes * piece.parts));
    if (first < end) job.body(thread, first, end);
  });
}

void Schedule::run() const {
  for (const Phase& phase : phases_) {
    run_jobs(phase);
    for (const Job& job : phase.jobs) {
      if (job.collected != nullptr) job.collected->end_collection();
    }
  }
}

}  // namespace octomd::cpu
