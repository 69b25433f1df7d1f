#pragma once

#include <functional>
#include <set>
#include <span>
#include <vector>

#include "device/cpu/memory.h"
#include "device/cpu/thread_team.h"
#include "device/plan.h"

namespace octomd::cpu {

/// Tasks in phases, between which the team waits. Each task is in the first phase after those of its parents, and
/// partial sums are collected just before they are needed. It points into the tasks and the calls.
class Schedule {
 public:
  /// With a fixed order, the tasks are cut up for so many threads, whatever the team's size. The team's members take
  /// turns to play them, so each partial sum gets the same addends in the same order.
  static constexpr int virtual_threads = 48;

  /// The calls are for messages, so sums stay uncollected across them.
  Schedule(std::span<const Task> tasks, std::span<const HostCall> calls, ThreadTeam& team, bool fixed_order);

  /// The caller must be a member of the team.
  void run() const;

 private:
  struct Job {
    int groups = 0;
    std::function<void(int thread, int first_group, int end_group)> body;
    CpuMemory* collected = nullptr;
  };
  /// In each lane of the team, a part of one job.
  struct Piece {
    int job, part, parts;
  };
  struct Phase {
    std::vector<Job> jobs;
    std::vector<Piece> pieces;
  };

  void add_tasks(std::span<const Task> tasks, std::set<Memory*>& uncollected);
  Job job_of(const Task& task) const;
  static Job collection_of(Memory& memory);
  void add_phase(std::vector<Job> jobs);
  void run_jobs(const Phase& phase) const;
  void play_virtual_threads(const Phase& phase) const;
  int thread_count() const { return fixed_order_ ? virtual_threads : team_->size(); }

  ThreadTeam* team_;
  bool fixed_order_;
  std::vector<Phase> phases_;
};

}  // namespace octomd::cpu
