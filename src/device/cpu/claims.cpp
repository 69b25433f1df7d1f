#include "device/cpu/claims.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "device/cpu/cpu_kernel.h"

namespace octomd::cpu {

void work_by_claims(Kernel& kernel, Claims claims) {
  CpuKernel::Body& body = static_cast<CpuKernel&>(kernel).body;
  body = [claims, do_groups = std::move(body)](Work work, void* const* arguments) {
    std::atomic_ref(*claims.other_counter).store(0);
    work.group_count = claims.group_count;
    while ((work.first_group = std::atomic_ref(*claims.counter).fetch_add(claims.groups_at_once)) < work.group_count) {
      work.end_group = std::min(work.first_group + claims.groups_at_once, work.group_count);
      do_groups(work, arguments);
    }
  };
}

}  // namespace octomd::cpu
