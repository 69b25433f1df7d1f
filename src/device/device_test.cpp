#include <gmock/gmock.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>
#include <set>

#include "base/error.h"
#include "device/dependencies.h"
#include "device/jit/binary_cache.h"
#include "device/lanes.h"
#include "device/open_device.h"
#include "device/pci.h"
#include "device/source_file.h"
#include "testing/every_device.h"
#include "transport/joint_plan.h"

namespace octomd {
namespace {

using ::testing::HasSubstr;

KernelSpec test_spec(const char* name, int group_size, float scale = 1) {
  return {.file = "device/device_test.kernel",
          .name = name,
          .options = KernelOptions().set("OPT_SCALED", true).set("OPT_SCALE", scale),
          .group_size = group_size};
}

Kernel& test_kernel(Device& device, const char* name, float scale = 1) {
  return device.kernel(test_spec(name, device.properties().subgroup_kernel_size(128), scale));
}

std::string failure_of(Device& device, const Plan& plan) {
  try {
    device.run(plan);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

TEST_P(EveryDevice, AFloatOptionKeepsEveryBit) {
  const float scale = -std::nextafter(1.0F / 3, 1.0F);
  const auto from = device().upload(std::vector<float>{1, 2});
  const auto to = device().allocate<float>(3);
  Plan plan;
  plan.launch_items(test_kernel(device(), "scale_and_shift", scale), 2, reads(from), writes(to), 2, 0.0F);
  device().run(plan);
  EXPECT_EQ(device().read(to), (std::vector<float>{scale, 2 * scale, 0}));
}

TEST_P(EveryDevice, AReplayedPlanKeepsItsOrder) {
  constexpr int count = 5000;
  const auto a = device().allocate<float>(count);
  const auto b = device().allocate<float>(count);
  Kernel& kernel = test_kernel(device(), "scale_and_shift");
  Plan plan;
  for (int round = 0; round < 20; ++round) {
    plan.set_priority(round % 2 == 0 ? Priority::urgent : Priority::normal);
    plan.launch_items(kernel, count, reads(a), writes(b), count, 1.0F);
    plan.launch_items(kernel, count, reads(b), writes(a), count, 2.0F);
  }
  const auto executable = device().prepare(plan);
  for (int run = 0; run < 3; ++run) executable->run();
  const std::vector<double> seconds = device().profile(plan);

  EXPECT_EQ(device().read(a), std::vector<float>(count, 4 * 20 * 3));
  ASSERT_EQ(seconds.size(), 40U);
  EXPECT_GT(std::accumulate(seconds.begin(), seconds.end(), 0.0), 0);
}

TEST_P(EveryDevice, JoinedDevicesWaitForEachOthersTasks) {
  const auto other = open_device({.backend = GetParam()});
  if (!device().reach(*other)) GTEST_SKIP() << "it joins no devices";
  // Each adds to the other's inbox, and then reads its own.
  constexpr int count = 50000, rounds = 10;
  const std::array devices{&device(), other.get()};
  std::vector<Buffer<float>> inboxes, values;
  for (Device* one : devices) {
    inboxes.push_back(one->allocate<float>(count));
    values.push_back(one->upload(std::vector<float>(count, 100.0F * static_cast<float>(values.size()))));
  }
  std::array<Plan, 2> plans;
  std::vector<std::unique_ptr<Executable>> built;
  for (int rank = 0; rank < 2; ++rank) {
    Kernel& kernel = test_kernel(*devices[rank], "scale_and_shift");
    for (int round = 0; round < rounds; ++round) {
      const Memory* inbox = inboxes[rank].memory().get();
      plans[rank].call_host({.work = HostWork::sends, .inbox = inbox});
      plans[rank].launch_items(kernel, count, reads(values[rank]), writes(inboxes[1 - rank]), count, 1.0F);
      plans[rank].call_host({.work = HostWork::receives, .inbox = inbox});
      plans[rank].launch_items(kernel, count, reads(inboxes[rank]), writes(values[rank]), count, 0.0F);
    }
    Plan own;
    own.add(plans[rank].tasks().front());
    built.push_back(devices[rank]->prepare(own));
  }
  const auto joint = device().prepare_joint(join_plans(std::array<const Plan*, 2>{plans.data(), &plans[1]}));
  joint->run();
  other->queue_wait(*device().mark());
  EXPECT_EQ(other->read(values[1]), std::vector<float>(count, 100 + rounds));
  EXPECT_EQ(device().read(values[0]), std::vector<float>(count, rounds));
}

TEST_P(EveryDevice, AHostCallComesBetweenItsNeighbours) {
  const auto a = device().allocate<float>(1);
  const auto b = device().allocate<float>(1);
  const auto staging = device().allocate_pinned(sizeof(float));
  Kernel& kernel = test_kernel(device(), "scale_and_shift");
  Plan plan;
  plan.launch_items(kernel, 1, reads(a), writes(b), 1, 1.0F);
  plan.call_host([&] {
    *staging->as<float>() = 10 * device().read(b)[0];
    device().queue_write(*staging, *b.memory(), sizeof(float));
  });
  plan.launch_items(kernel, 1, reads(b), writes(a), 1, 2.0F);
  const auto executable = device().prepare(plan);
  for (int run = 0; run < 2; ++run) executable->run();
  EXPECT_EQ(device().read(a)[0], (((0 + 1) * 10 + 2) + 1) * 10 + 2);
}

TEST_P(EveryDevice, CollectivesSeeExactlyTheirOwnSubgroup) {
  Kernel& kernel = test_kernel(device(), "collectives");
  const int width = device().properties().subgroup_width;
  const int count = 3 * kernel.spec().group_size;
  const auto vote_buffer = device().allocate<Int4>(count);
  const auto shuffle_buffer = device().allocate<Float4>(count);
  Plan plan;
  plan.launch(kernel, 3, writes(vote_buffer), writes(shuffle_buffer));
  device().run(plan);

  const auto votes = device().read(vote_buffer);
  const auto shuffles = device().read(shuffle_buffer);
  for (int id = 0; id < count; ++id) {
    const int lane = id % width;
    const int first = id - lane;
    const int lane_of_a_third = (3 - first % 3) % 3;
    EXPECT_EQ(shuffles[id].x, (id / width + 1) * (width * first + width * (width - 1) / 2));
    EXPECT_EQ(shuffles[id].y, first + (lane + 1) % width);
    EXPECT_EQ(shuffles[id].z, first + width - 1 - lane);
    EXPECT_EQ(votes[id].x, (id + 2) / 3 - (first + 2) / 3);
    EXPECT_EQ(votes[id].y, lane_of_a_third < width ? lane_of_a_third : -1);
    EXPECT_EQ(votes[id].z, first <= 5 && 5 < first + width);
    EXPECT_EQ(votes[id].w, 1);
  }
}

TEST_P(EveryDevice, AKernelThatLosesItsSubgroupsIsRefused) {
  const int width = device().properties().subgroup_width;
  std::vector<int> values(width + 2);
  std::iota(values.begin(), values.begin() + width, 0);
  const auto buffer = device().upload(values);
  Plan plan;
  plan.launch(device().kernel({.file = "device/tangled_test.kernel", .name = "rotate_lanes", .group_size = width}), 1,
              writes(buffer), 3);
  if (const std::string failure = failure_of(device(), plan); !failure.empty()) {
    EXPECT_THAT(failure, HasSubstr("could not vectorise rotate_lanes in device/tangled_test.kernel"));
    return;
  }
  std::rotate(values.begin(), values.begin() + 1, values.begin() + width);
  EXPECT_EQ(device().read(buffer), values);
}

TEST_P(EveryDevice, AtomicsLoseNothing) {
  constexpr int count = 20'001;
  const auto integers = device().allocate<int>(3);
  const auto floats = device().allocate<Float4>(1);
  const auto total = device().allocate<double>(1);
  Plan plan;
  for (int round = 0; round < 2; ++round) {
    plan.launch_items(test_kernel(device(), "atomics"), count, adds_to(integers), adds_to(floats), adds_to(total),
                      count);
  }
  device().run(plan);

  EXPECT_EQ(device().read(integers), (std::vector<int>{2 * count, count - 1, 1 - count}));
  const Float4 sum = device().read(floats)[0];
  EXPECT_EQ((std::vector{sum.x, sum.y, sum.z, sum.w}),
            (std::vector<float>{2 * count, 4 * count, 6 * count, 8 * count}));
  EXPECT_EQ(device().read(total)[0], 2 * count * (1 + 0x1p-30));
}

TEST_P(EveryDevice, AGroupSharesLocalMemoryAcrossABarrier) {
  std::vector<int> values(2000);
  std::iota(values.begin(), values.end(), 0);
  const auto buffer = device().upload(values);
  KernelSpec spec = test_kernel(device(), "reverse_runs").spec();
  spec.large_local_bytes = 1000 * sizeof(int);
  Plan plan;
  plan.launch(device().kernel(spec), 2, writes(buffer));
  device().run(plan);

  std::reverse(values.begin(), values.begin() + 1000);
  std::reverse(values.begin() + 1000, values.end());
  EXPECT_EQ(device().read(buffer), values);
}

TEST_P(EveryDevice, QueuedCopiesSeeTheWorkBeforeThemOnly) {
  const auto source = device().upload(std::vector<int>{1, 2, 3});
  const auto copy = device().allocate<int>(3);
  const auto pinned = device().allocate_pinned(3 * sizeof(int));
  device().queue_copy(*source.memory(), *copy.memory(), 2 * sizeof(int));
  device().queue_read(*copy.memory(), *pinned, 3 * sizeof(int));
  const auto copied = device().mark();
  device().queue_copy(*source.memory(), *copy.memory(), 3 * sizeof(int));
  copied->wait();

  std::vector<int> values(3);
  std::memcpy(values.data(), pinned->data(), 3 * sizeof(int));
  EXPECT_EQ(values, (std::vector<int>{1, 2, 0}));
}

TEST_P(EveryDevice, WrongArgumentsAreNamed) {
  const auto buffer = device().allocate<float>(1);
  Kernel& kernel = test_kernel(device(), "scale_and_shift");
  Plan too_few;
  too_few.launch(kernel, 1, reads(buffer), writes(buffer), 0);
  Plan too_wide;
  too_wide.launch(kernel, 1, reads(buffer), writes(buffer), 0, 1.0);
  EXPECT_THAT(failure_of(device(), too_few), HasSubstr("takes 4 arguments, but was given 3"));
  // SYCL does not tell the sizes of parameters, so there it is the driver that objects.
  const char* objection = GetParam() == "sycl" ? "scale_and_shift.*ARGUMENT_SIZE" : "argument 4.* has 8 bytes";
  EXPECT_THAT(failure_of(device(), too_wide), ::testing::ContainsRegex(objection));
}

TEST_P(EveryDevice, AFailedBuildPointsToTheLine) {
  if (GetParam() == "cpu") GTEST_SKIP() << "its kernels are built with the program";
  static const SourceFile broken = {"broken.kernel", "#include \"domain/layout.inc\"\nKERNEL k() { mistake; }\n"};
  add_source_files({&broken, 1});
  Plan plan;
  plan.launch(device().kernel({.file = broken.path, .name = "k"}), 1);
  // DPC++ and NVIDIA's OpenCL ignore #line, and count the lines of the source that OCTOMD_KEEP_KERNELS keeps.
  const bool counts_all = GetParam() == "sycl" || (GetParam() == "opencl" && device().properties().is_gpu);
  const char* place = counts_all ? "broken.kernel.*:[0-9]+:.*mistake" : "broken.kernel[:(]2.*mistake";
  EXPECT_THAT(failure_of(device(), plan), ::testing::ContainsRegex(place));
}

TEST_P(EveryDevice, TooLargeAnAllocationSaysHowMuchWasNeeded) {
  EXPECT_THAT([] { device().allocate_bytes(900'000'000'000'000); },
              ::testing::ThrowsMessage<Error>(HasSubstr("needs 900000000 MB")));
}

// Each round forks into three branches of unequal length and joins them, as a step does.
void expect_joins_to_wait(Device& gpu) {
  constexpr int count = 100'000;
  const auto trunk = gpu.allocate<float>(count);
  const auto total = gpu.allocate<float>(count);
  Kernel& shift = test_kernel(gpu, "scale_and_shift");
  Kernel& add = test_kernel(gpu, "accumulate");
  Plan plan;
  std::vector<Buffer<float>> branches(6);
  for (auto& branch : branches) branch = gpu.allocate<float>(count);
  for (int round = 0; round < 5; ++round) {
    for (int branch = 0, next = 0; branch < 3; ++branch) {
      plan.set_priority(branch == 2 ? Priority::urgent : Priority::normal);
      Buffer<float> last = trunk;
      for (int link = 0; link <= branch; ++link, last = branches[next++]) {
        plan.launch_items(shift, count, reads(last), writes(branches[next]), count, branch == 0 ? 0.0F : 1.0F);
      }
      plan.launch_items(add, count, reads(last), adds_to(total), count, branch == 1 ? -1.0F : 1.0F);
    }
    plan.launch_items(shift, count, reads(total), writes(trunk), count, 0.0F);
    plan.launch_items(add, count, reads(trunk), adds_to(total), count, -1.0F);
  }
  const auto executable = gpu.prepare(plan);
  for (int run = 0; run < 4; ++run) executable->run();

  // A round turns x into x - (x + 2) + (x + 3).
  EXPECT_EQ(gpu.read(trunk), std::vector<float>(count, 4 * 5));
}

TEST_P(EveryDevice, AJoinWaitsForEveryBranch) { expect_joins_to_wait(device()); }

TEST_P(EveryDevice, AJoinWaitsForASideQueue) {
  setenv("OCTOMD_OVERLAP", "1", 1);
  expect_joins_to_wait(device());
  unsetenv("OCTOMD_OVERLAP");
}

TEST_P(EveryDevice, ANewBufferIsNotTakenForAnOldOne) {
  const auto to = device().allocate<float>(1);
  for (const float value : {1.0F, 2.0F, 3.0F}) {
    Plan plan;
    plan.launch(test_kernel(device(), "scale_and_shift"), 1, reads(device().upload(std::vector{value})), writes(to), 1,
                0.0F);
    device().run(plan);
    EXPECT_EQ(device().read(to)[0], value);
  }
}

bool conflict(const Task& a, const Task& b) {
  for (const Argument& x : a.arguments) {
    for (const Argument& y : b.arguments) {
      if (x.memory && x.memory == y.memory && (x.access != y.access || x.access == Access::write)) return true;
    }
  }
  return false;
}

/// By brute force: the conflicting tasks that no other ancestor descends from.
std::vector<std::vector<int>> reference_parents(const std::vector<Task>& tasks) {
  const int count = static_cast<int>(tasks.size());
  std::vector<std::vector<int>> parents(count);
  std::vector<std::vector<bool>> is_ancestor(count, std::vector<bool>(count));
  for (int task = 0; task < count; ++task) {
    for (int earlier = task - 1; earlier >= 0; --earlier) {
      if (is_ancestor[task][earlier] || !conflict(tasks[task], tasks[earlier])) continue;
      parents[task].push_back(earlier);
      is_ancestor[task][earlier] = true;
      for (int k = 0; k < earlier; ++k) is_ancestor[task][k] = is_ancestor[task][k] || is_ancestor[earlier][k];
    }
  }
  return parents;
}

Plan random_plan(Kernel& kernel) {
  std::mt19937 random(3);
  std::vector<std::shared_ptr<Memory>> memories(12);
  for (std::size_t i = 1; i < memories.size(); ++i) memories[i] = std::make_shared<Memory>(1);
  const auto any_use = [&] {
    constexpr std::array uses = {Access::read, Access::read, Access::accumulate, Access::accumulate, Access::write};
    return Argument{uses[random() % uses.size()], memories[random() % memories.size()]};
  };
  Plan plan;
  for (int task = 0; task < 600; ++task) {
    plan.set_priority(random() % 3 == 0 ? Priority::normal : Priority::urgent);
    plan.launch(kernel, 1, any_use(), 7, any_use());
  }
  return plan;
}

TEST(Dependencies, AreTheFewestEdgesThatOrderEveryConflict) {
  Kernel kernel({});
  const Plan plan = random_plan(kernel);
  EXPECT_EQ(find_parents(plan.tasks()), reference_parents(plan.tasks()));
}

TEST(LaneSchedule, OrdersEveryConflictAndAllThatIsAroundThePlan) {
  Kernel kernel({});
  const Plan plan = random_plan(kernel);
  const LaneSchedule schedule(plan.tasks(), true);

  // What is known to have ended, for each queue and each signal. Null stands for the work before the plan.
  using Ended = std::set<const Task*>;
  std::array<Ended, 2> queues = {Ended{nullptr}, Ended{}};
  std::vector<Ended> signals(schedule.signal_count);
  for (const LaneCommand& command : schedule.commands) {
    Ended& ended = queues[command.is_aside];
    if (command.awaits) ended.insert(signals[*command.awaits].begin(), signals[*command.awaits].end());
    if (command.task != nullptr) {
      ASSERT_TRUE(ended.contains(nullptr));
      for (const Task* earlier = plan.tasks().data(); earlier < command.task; ++earlier) {
        ASSERT_TRUE(ended.contains(earlier) || !conflict(*earlier, *command.task));
      }
      ended.insert(command.task);
    }
    if (command.signals) signals[*command.signals] = ended;
  }
  EXPECT_EQ(queues[0].size(), plan.tasks().size() + 1);
}

TEST(LaneSchedule, AStepThatForksAndJoinsWaitsTwiceAndGainsOnlyIfItIsLong) {
  const Buffer<int> positions(std::make_shared<Memory>(4), 1), forces(std::make_shared<Memory>(4), 1);
  Kernel kernel({});
  Plan plan;
  for (int step = 0; step < 10; ++step) {
    for (const Priority priority : {Priority::urgent, Priority::urgent, Priority::normal, Priority::normal}) {
      plan.set_priority(priority);
      plan.launch(kernel, 1, reads(positions), adds_to(forces));
    }
    plan.launch(kernel, 1, writes(positions), writes(forces));
  }
  const LaneSchedule schedule(plan.tasks(), true);
  EXPECT_EQ(schedule.signal_count, 2 * 10);
  EXPECT_FALSE(gains_from_overlap(schedule, 10 * 50e-6));
  EXPECT_TRUE(gains_from_overlap(schedule, 10 * 500e-6));
}

std::string scratch_folder() { return ::testing::TempDir() + "octomd_device_test_" + std::to_string(getpid()); }

TEST(BinaryCache, DropsWhatWasUsedLongestAgoAndNothingOfTheUsers) {
  namespace fs = std::filesystem;
  constexpr std::size_t limit = 100'000;
  const std::string folder = scratch_folder();
  const BinaryCache cache(folder, limit);
  const std::string binary(10'000, 'x');
  cache.store("in use", binary);
  std::ofstream(folder + "/thesis.bin") << "a user's file";
  for (int entry = 0; entry < 30; ++entry) {
    std::uintmax_t total = 0;
    for (const auto& file : fs::directory_iterator(folder)) {
      fs::last_write_time(file, file.last_write_time() - std::chrono::minutes(1));
      total += file.file_size();
    }
    EXPECT_LE(total, limit);
    EXPECT_EQ(cache.load("in use"), binary);
    cache.store(std::to_string(entry), binary);
  }
  EXPECT_EQ(cache.load("0"), std::nullopt);
  EXPECT_EQ(cache.load("26"), binary);
  EXPECT_TRUE(fs::exists(folder + "/thesis.bin"));
  fs::remove_all(folder);
}

TEST(Pci, OnlyAMakersGraphicsCountAsItsGpu) {
  const std::string bus = scratch_folder();
  const auto plug_in = [&](const std::string& vendor, const std::string& kind) {
    const std::string slot = bus + "/" + vendor + kind;
    std::filesystem::create_directories(slot);
    std::ofstream(slot + "/vendor") << vendor << '\n';
    std::ofstream(slot + "/class") << kind << '\n';
  };
  EXPECT_FALSE(has_gpu_of(GpuMaker::nvidia, bus));
  plug_in("0x10de", "0x030200");
  plug_in("0x8086", "0x060000");  // A host bridge.
  plug_in("0x1a03", "0x030000");  // A server's console.
  EXPECT_TRUE(has_gpu_of(GpuMaker::nvidia, bus));
  EXPECT_FALSE(has_gpu_of(GpuMaker::intel, bus));
  EXPECT_FALSE(has_gpu_of(GpuMaker::amd, bus));
  std::filesystem::remove_all(bus);
}

TEST(BinaryCache, GivesBackOnlyWhatIsWholeAndAskedFor) {
  const std::string folder = scratch_folder();
  const BinaryCache cache(folder);
  const std::string binary("one\ntwo\0three", 13);
  cache.store("recipe", binary);
  EXPECT_EQ(cache.load("recipe"), binary);
  EXPECT_EQ(cache.load("another recipe"), std::nullopt);

  const std::filesystem::path entry = *std::filesystem::directory_iterator(folder);
  std::filesystem::resize_file(entry, std::filesystem::file_size(entry) - 1);
  EXPECT_EQ(cache.load("recipe"), std::nullopt);

  const BinaryCache unwritable(entry / "below a file");
  unwritable.store("recipe", binary);
  EXPECT_EQ(unwritable.load("recipe"), std::nullopt);
  std::filesystem::remove_all(folder);
}

TEST(OpenDevice, RefusesWhatIsNotThere) {
  EXPECT_THAT([] { open_device({.backend = "metal"}); }, ::testing::ThrowsMessage<Error>(HasSubstr("'metal'")));
  EXPECT_THAT([] { open_device({.index = 99}); }, ::testing::ThrowsMessage<Error>(HasSubstr("no usable GPU")));
}

}  // namespace
}  // namespace octomd
