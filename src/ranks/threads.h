#pragma once

#include <functional>
#include <limits>
#include <memory>

#include "ranks/communicator.h"

namespace octomd {

/// Unwinds a rank after another has failed. It is no std::exception, so that no handler takes it for the cause.
struct AnotherRankFailed {};

/// A group of one.
std::unique_ptr<Communicator> single_rank();

/// Runs the body as each of `count` ranks, which are threads; the caller is rank 0. If one throws, so do the others
/// when they next wait for a message, and the first exception is passed on once all have ended.
/// Each `node_size` of them act as if they had a node of their own.
void run_on_threads(int count, const std::function<void(Communicator&)>& body,
                    int node_size = std::numeric_limits<int>::max());

}  // namespace octomd
