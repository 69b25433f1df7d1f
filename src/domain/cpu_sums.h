#pragma once

#include "device/cpu/native.h"
#include "domain/domain.h"

namespace octomd {

/// Adds to an entry of the ledger, in a native task.
inline void add_sum(const cpu::Sums<double>& sums, int entry, double value) {
  sums.data()[std::ptrdiff_t{entry} * sum_replicas] += value;
  sums.touch(std::size_t{sum_replicas} * entry);
}

}  // namespace octomd
