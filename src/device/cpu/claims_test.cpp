#include "device/cpu/claims.h"

#include <gmock/gmock.h>

#include <array>

#include "device/cpu/cpu_device.h"
#include "device/cpu/native.h"

namespace octomd::cpu {
namespace {

using ::testing::Each;

TEST(Claims, EachGroupIsDoneOnceInEveryTurnByWhoeverComesFirst) {
  constexpr int groups = 103;
  const auto device = open_device(ThreadChoice{.count = 3, .pinning = Pinning::off});
  std::array<int, 2> counters{};
  std::array<std::unique_ptr<Kernel>, 2> kernels;
  for (int stage = 0; stage < 2; ++stage) {
    kernels[stage] = make_kernel("count", [](const Work& work, int* visits) {
      for (int group = work.first_group; group < work.end_group; ++group) ++visits[group];
    });
    work_by_claims(*kernels[stage], {groups, 1 + 3 * stage, &counters[stage], &counters[1 - stage]});
  }
  const Buffer<int> early = device->allocate<int>(groups);
  const Buffer<int> late = device->allocate<int>(groups);
  for (int turn = 0; turn < 5; ++turn) {
    for (const Buffer<int>& visits : {early, late}) {
      Plan plan;
      plan.launch(*kernels[turn % 2], 3, writes(visits));
      device->run(std::move(plan));
    }
  }
  EXPECT_THAT(device->read(early), Each(5));
  EXPECT_THAT(device->read(late), Each(0));
}

}  // namespace
}  // namespace octomd::cpu
