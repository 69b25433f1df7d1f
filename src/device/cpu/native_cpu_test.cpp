#include "device/cpu/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/cpu/native_cpu_test.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "device/cpu/native.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Each group adds its number to the 64 totals of the run that it wraps around to.
inline void add_group_numbers(const Work& work, float* totals, int runs) {
  const Sums<float> sums(work, totals);
  const hn::ScalableTag<float> d;
  for (int group = work.first_group; group < work.end_group; ++group) {
    const int first = group % runs * 64;
    for (std::size_t i = 0; i < 64; i += hn::Lanes(d)) {
      float* at = sums.data() + first + i;
      hn::Store(hn::Load(d, at) + hn::Set(d, static_cast<float>(group)), d, at);
    }
    sums.touch(first, 64);
  }
}

}  // namespace octomd::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "device/cpu/processors.h"
#include "device/cpu/thread_team.h"

namespace octomd::cpu {
namespace {

TEST(NativeKernel, SumsAreCompleteWhenTheNextTaskReadsThem) {
  constexpr int runs = 301;
  constexpr int size = 64 * runs;
  const auto add = make_kernel("add", [](const Work& work, float* totals, int count) {
    OCTOMD_BEST_TARGET(add_group_numbers)(work, totals, count);
  });
  const auto drain = make_kernel("drain", [](const Work& work, float* totals, double* kept) {
    for (int i = work.first_group; i < work.end_group; ++i) kept[i] += std::exchange(totals[i], 0.0F);
  });
  std::vector<double> expected(size);
  for (int i = 0; i < size; ++i) expected[i] = 50 * (i / 64 * 3 + 3 * runs);  // NOLINT(bugprone-integer-division)

  for (const int threads : {1, 2, 5}) {
    const auto device = open_device({.backend = "cpu", .threads = {.count = threads}});
    const auto totals = device->allocate<float>(size);
    const auto kept = device->allocate<double>(size);
    Plan plan;
    plan.launch(*add, 3 * runs, adds_to(totals), runs);
    plan.launch(*drain, size, writes(totals), writes(kept));
    const auto executable = device->prepare(plan);
    for (int run = 0; run < 50; ++run) executable->run();
    EXPECT_EQ(device->read(kept), expected) << threads << " threads";
  }
}

TEST(ThreadTeam, DoesEachPieceOnceBeforeItReturns) {
  ThreadTeam team(7, {});
  std::vector<int> visits(7 * 3);
  for (int round = 1; round <= 5000; ++round) {
    team.run(3, [&](int /*member*/, int lane, int piece) { ++visits[3 * lane + piece]; });
    ASSERT_EQ(visits, std::vector<int>(7 * 3, round));
  }
}

const Allowance four_cores = {.cpus = {0, 4, 1, 5, 2, 6, 3, 7}, .cores = 4};

TEST(ThreadLayout, PinsByDefaultOnlyATeamThatFillsTheMachine) {
  EXPECT_EQ(lay_out_threads({.count = 8}, four_cores).cpus, four_cores.cpus);
  EXPECT_TRUE(lay_out_threads({.count = 4}, four_cores).cpus.empty());
  EXPECT_TRUE(lay_out_threads({.count = 9}, four_cores).cpus.empty());
  EXPECT_TRUE(lay_out_threads({.count = 8, .pinning = Pinning::off}, four_cores).cpus.empty());
}

TEST(ThreadLayout, GivesEachPinnedThreadACoreIfItCan) {
  const auto cpus = [](int count, int offset, int stride) {
    return lay_out_threads({count, Pinning::on, offset, stride}, four_cores).cpus;
  };
  EXPECT_EQ(cpus(2, 4, 0), (std::vector{2, 3}));
  EXPECT_EQ(cpus(3, 4, 0), (std::vector{2, 6, 3}));
  EXPECT_EQ(cpus(2, 0, 1), (std::vector{0, 4}));
  EXPECT_TRUE(cpus(3, 4, 2).empty());
}

TEST(ThreadLayout, FollowsTheTightestQuotaAboveTheProcess) {
  const std::filesystem::path root = ::testing::TempDir() + "octomd_quota_test_" + std::to_string(getpid());
  const auto write = [&](const char* path, const char* content) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << content;
  };
  write("proc/self/cgroup", "3:cpu,cpuacct:/old\n0::/job/step\n");
  write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/job/cpu.max", "300000 100000\n");
  Allowance allowance = four_cores;
  allowance.quota = find_allowance(root).quota;
  unsetenv("OMP_NUM_THREADS");
  EXPECT_EQ(lay_out_threads({}, allowance).count, 3);

  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(find_allowance(root).quota, 1.5);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace octomd::cpu

#endif
