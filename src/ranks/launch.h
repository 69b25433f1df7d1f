#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ranks/communicator.h"

// The processes that mpirun or srun started together. Several threads of a process may send and receive at once.
namespace octomd {

/// All of them, or this process alone if it was started alone. Only the first case loads MPI, and it is refused if
/// there is none. Call it once.
std::unique_ptr<Communicator> join_launched_ranks();

/// "rank 3 on node07", if this process is one of several.
std::optional<std::string> launched_rank_name();

/// For a process that has done its work, and has no communicators left.
void leave_launched_ranks();

/// For a process that has failed. The lowest rank that does so writes its message to the standard error, and all
/// ranks end. It returns only in a process that was started alone.
void fail_launched_ranks(std::string_view message);

}  // namespace octomd
