#pragma once

#include <functional>
#include <span>
#include <vector>

#include "device/cpu/thread_team.h"
#include "device/plan.h"

namespace octomd::cpu {

/// Tasks in phases, between which the team waits. Each task is in the first phase after those of its parents, and
/// partial sums are collected just before they are needed. It points into the tasks.
class Schedule {
 public:
  Schedule(std::span<const Task> tasks, ThreadTeam& team);

  /// The caller must be a member of the team.
  void run() const;

 private:
  struct Job {
    int groups = 0;
    std::function<void(int thread, int first_group, int end_group)> body;
  };
  /// In each lane of the team, a part of one job.
  struct Piece {
    int job, part, parts;
  };
  struct Phase {
    std::vector<Job> jobs;
    std::vector<Piece> pieces;
  };

  Job job_of(const Task& task) const;
  static Job collection_of(Memory& memory);
  void add_phase(std::vector<Job> jobs);

  ThreadTeam* team_;
  std::vector<Phase> phases_;
};

}  // namespace octomd::cpu
