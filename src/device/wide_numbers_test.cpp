#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "base/error.h"
#include "device/open_device.h"
#include "testing/every_device.h"

namespace octomd {
namespace {

/// A device that is told that it lacks these features.
class Lacking : public EveryDevice {
 protected:
  /// Null if the back end cannot do without them.
  static std::unique_ptr<Device> open(const char* features) {
    if (GetParam() != "opencl" && GetParam() != "sycl") return nullptr;
    device();  // It makes the test's kernels known.
    setenv("OCTOMD_DEVICE_LACKS", features, 1);
    std::unique_ptr<Device> masked;
    try {
      masked = open_device({.backend = GetParam()});
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find("cl_ext_cxx_for_opencl"), std::string::npos) << error.what();
    }
    unsetenv("OCTOMD_DEVICE_LACKS");
    return masked;
  }

  static Kernel& kernel(Device& masked, const char* name) {
    return masked.kernel({.file = "device/wide_numbers_test.kernel",
                          .name = name,
                          .options = KernelOptions().set("OPT_RESULTS", result_count),
                          .group_size = masked.properties().group_size(64)});
  }

  static constexpr int exact_count = 11, result_count = 14;
};
RUN_ON_EVERY_DEVICE(Lacking);

/// Pairs of special numbers, and random ones that are far apart, cancel, or have so few digits that they round by ties.
std::vector<double> operand_pairs() {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<double> special = {0.0, -0.0, 1, -1, 2.5, -3.5, 0x1p52 + 1, 1e300, infinity, -infinity, NAN};
  std::vector<double> operands;
  for (const double a : special) {
    for (const double b : special) operands.insert(operands.end(), {a, b});
  }
  std::mt19937_64 random(1);
  const auto draw = [&](int digits, int spread) {
    const auto whole = static_cast<double>(static_cast<std::int64_t>(random()) >> (63 - digits));
    return std::ldexp(whole, static_cast<int>(random() % (2 * spread + 1)) - spread - digits);
  };
  for (int round = 0; round < 5000; ++round) {
    const double a = draw(53, 6);
    operands.insert(operands.end(),
                    {draw(53, 80), draw(53, 80), a, a + draw(53, 3) * 1e-12, a, draw(2, 56), draw(27, 2), draw(28, 2)});
  }
  return operands;
}

TEST_P(Lacking, DoublesRoundAsTheHostsDo) {
  const auto masked = open("fp64");
  if (!masked) GTEST_SKIP() << "it has no soft doubles";
  const std::vector<double> operands = operand_pairs();
  const int count = static_cast<int>(operands.size() / 2);
  const auto buffer = masked->allocate<double>(operands.size() / 2 * result_count);
  Plan plan;
  plan.launch_items(kernel(*masked, "apply_all"), count, reads(masked->upload(operands)), count, writes(buffer));
  masked->run(plan);

  const std::vector<double> results = masked->read(buffer);
  for (std::int64_t pair = 0; pair < count; ++pair) {
    const double a = operands[2 * pair], b = operands[2 * pair + 1];
    const double order = (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b);
    const auto whole = static_cast<double>(static_cast<std::int64_t>((pair - 99) * 987654321987653ULL));
    const std::array<double, result_count> expected = {
        a + b,           a - b,           a * b,        a / b,         order,
        std::fmin(a, b), std::fmax(a, b), std::rint(a), std::floor(a), static_cast<float>(a),
        whole,           std::sqrt(a),    std::exp(a),  std::log(a)};
    for (int k = 0; k < result_count; ++k) {
      const double found = results[pair * result_count + k];
      // The exponential loses the rounding of its argument.
      const double tolerance = k < exact_count ? 0 : 1e-15 * std::abs(expected[k]) * (k == 12 ? 1 + std::abs(a) : 1);
      ASSERT_TRUE(found == expected[k] || std::abs(found - expected[k]) <= tolerance + 1e-307 ||
                  (std::isnan(found) && std::isnan(expected[k])))
          << "result " << k << " of " << a << " and " << b << " is " << found << ", off by " << found - expected[k];
    }
  }
}

TEST_P(Lacking, AtomicsOf64BitsLoseNothing) {
  constexpr int count = 30'000;
  std::vector<double> addends(count);
  for (int i = 0; i < count; ++i) addends[i] = (i % 7 - 2) * (1 + 0x1p-35);
  for (const char* features : {"atomic64", "fp64", "fp64,atomic64"}) {
    const auto masked = open(features);
    if (!masked) GTEST_SKIP() << "it cannot do without " << features;
    const auto total = masked->allocate<double>(1);
    const auto whole_total = masked->allocate<std::int64_t>(1);
    Plan plan;
    plan.launch_items(kernel(*masked, "add_up"), count, reads(masked->upload(addends)), count, adds_to(total),
                      adds_to(whole_total));
    masked->run(plan);
    EXPECT_EQ(masked->read(total)[0], std::accumulate(addends.begin(), addends.end(), 0.0)) << features;
    EXPECT_EQ(masked->read(whole_total)[0], -count * std::int64_t{0xc0000001}) << features;
  }
}

}  // namespace
}  // namespace octomd
