#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <random>

#include "base/error.h"
#include "base/text.h"
#include "formats/gro.h"
#include "formats/trajectory_reader.h"
#include "formats/trr.h"
#include "formats/xtc.h"
#include "testing/scratch_folder.h"

namespace octomd {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr Box skewed_box = {{{4, 0, 0}, {1, 5, 0}, {-1.5, 2, 6}}};

/// Clumps of `clump` atoms, each within `bond` of the first, anywhere in a cube of the given side around the origin.
std::vector<Vec3f> clumps(int atoms, int clump, float bond, float side) {
  std::mt19937 random(atoms);
  const auto within = [&](float range) {
    std::uniform_real_distribution<float> uniform(-range, range);
    return Vec3f{uniform(random), uniform(random), uniform(random)};
  };
  std::vector<Vec3f> positions(atoms);
  for (int atom = 0; atom < atoms; ++atom) {
    positions[atom] = atom % clump == 0 ? within(side / 2) : positions[atom - atom % clump] + within(bond);
  }
  return positions;
}

System argon(int atoms) {
  return {.name = "Argon",
          .molecule_types = {{.atoms = {{.name = "AR"}}, .residues = {{"ARGON", 1}}}},
          .blocks = {{.type = 0, .count = atoms}}};
}

class Trajectory : public ::testing::Test {
 protected:
  std::vector<TrajectoryFrame> read(std::string_view name, std::string_view bytes) const {
    TrajectoryReader reader(folder_.write(name, bytes));
    std::vector<TrajectoryFrame> frames;
    while (auto frame = reader.next()) frames.push_back(std::move(*frame));
    return frames;
  }

  void expect_xtc_round_trip(const std::vector<Vec3f>& positions, double precision) const {
    ASSERT_FALSE(find_xtc_misfit(positions, precision));
    const auto frames = read("a.xtc", encode_xtc_frame({.positions = positions}, precision));
    ASSERT_EQ(frames.at(0).positions.size(), positions.size());
    for (std::size_t atom = 0; atom < positions.size(); ++atom) {
      for (int axis = 0; axis < 3; ++axis) {
        const double wanted = positions[atom][axis];
        ASSERT_NEAR(frames[0].positions[atom][axis], wanted, 0.5 / precision + 1.2e-7 * std::abs(wanted)) << atom;
      }
    }
  }

  /// One small frame in each format, by file name.
  static std::vector<std::pair<std::string, std::string>> samples() {
    const auto positions = clumps(12, 3, 0.1F, 4);
    const FrameView frame{.step = 5, .box = skewed_box, .positions = positions};
    return {{"a.trr", encode_trr_frame(frame)},
            {"a.xtc", encode_xtc_frame(frame, 1000)},
            {"a.gro", encode_gro(argon(12), frame)}};
  }

 private:
  testing::ScratchFolder folder_;
};

TEST_F(Trajectory, TrrKeepsEveryBitAndTheReaderSkipsFramesWithoutPositions) {
  const auto x = clumps(20, 3, 0.1F, 4);
  const auto v = clumps(20, 1, 0, 2);
  const auto frames = read("a.trr", encode_trr_frame({.step = 1, .box = skewed_box, .velocities = v}) +
                                        encode_trr_frame({7, 0.25, skewed_box, x, {}, v}));
  ASSERT_EQ(frames.size(), 1U);
  EXPECT_EQ(frames[0].step, 7);
  EXPECT_EQ(frames[0].time, 0.25);
  EXPECT_EQ(frames[0].box, skewed_box);
  EXPECT_EQ(frames[0].positions, x);
  EXPECT_TRUE(frames[0].velocities.empty());
  EXPECT_EQ(frames[0].forces, v);
}

TEST_F(Trajectory, XtcRoundsToItsPrecisionAtAnySizeAndSpread) {
  for (const int atoms : {1, 9, 10, 11, 3001}) {
    for (const int clump : {1, 3, 40}) {
      for (const double precision : {10.0, 1e3, 1e6, 4e6, 1e8}) {
        SCOPED_TRACE(text("{} atoms in clumps of {} at precision {}", atoms, clump, precision));
        expect_xtc_round_trip(clumps(atoms, clump, 0.1F, 4), precision);
        expect_xtc_round_trip(clumps(atoms, clump, 0.1F, 21), precision);
      }
    }
  }
  expect_xtc_round_trip(std::vector<Vec3f>(30, {1, 2, 3}), 1000);
}

TEST_F(Trajectory, XtcAdaptsItsHopsToEachPartOfASystem) {
  const auto tight = clumps(30'000, 3, 0.1F, 20);
  const auto loose = clumps(30'000, 9, 0.8F, 20);
  auto both = tight;
  both.insert(both.end(), loose.begin(), loose.end());
  const auto size = [](const std::vector<Vec3f>& x) { return encode_xtc_frame({.positions = x}, 1000).size(); };

  expect_xtc_round_trip(both, 1000);
  EXPECT_LT(size(both), 1.01 * (size(tight) + size(loose)));
  // 43 bits place an atom in the cube, and 25 next to its neighbour.
  EXPECT_LT(size(tight), tight.size() / 3 * (43 + 2 * 25 + 2) / 8);
}

TEST_F(Trajectory, XtcNamesTheAtomThatItCannotHold) {
  auto positions = clumps(10, 1, 0, 4);
  EXPECT_THAT(find_xtc_misfit(positions, 2e9).value().problem, HasSubstr("compressed-x-precision 2e+09"));
  positions[4].y = 1e7;
  EXPECT_EQ(find_xtc_misfit(positions, 1000).value().atom, 4U);
  EXPECT_THAT(find_xtc_misfit(positions, 1000).value().problem, HasSubstr("y = 1e+07 nm"));
  positions.resize(9);
  EXPECT_FALSE(find_xtc_misfit(positions, 1000));
  positions[2].z = std::numeric_limits<float>::quiet_NaN();
  EXPECT_THAT(find_xtc_misfit(positions, 1000).value().problem, HasSubstr("z = nan"));
}

TEST_F(Trajectory, GroKeepsItsColumnsWhenANumberIsTooWide) {
  const std::vector<Vec3f> x = {{1.23456F, -1234.5678F, 0}};
  const std::vector<Vec3f> v = {{-123.456F, 0.5F, -0.25F}};
  EXPECT_EQ(encode_gro(argon(1), {.box = skewed_box, .positions = x, .velocities = v}),
            "Argon\n    1\n"
            "    1ARGON   AR    1   1.235-1234.56   0.000-123.456  0.5000 -0.2500\n"
            "   4.00000   5.00000   6.00000   0.00000   0.00000   1.00000   0.00000  -1.50000   2.00000\n");
}

TEST_F(Trajectory, GroOfOverAHundredThousandAtomsWrapsItsNumbersAndReadsBack) {
  const auto positions = clumps(100'002, 1, 0, 9);
  const std::string gro = encode_gro(argon(100'002), {.box = skewed_box, .positions = positions});
  EXPECT_THAT(gro.substr(gro.size() - 300), HasSubstr("\n    0ARGON   AR    0"));
  const auto frames = read("a.gro", gro);
  ASSERT_EQ(frames.at(0).positions.size(), positions.size());
  EXPECT_LT(length(frames[0].positions.back() - positions.back()), 9e-4);
  EXPECT_EQ(frames[0].box, skewed_box);
}

TEST_F(Trajectory, GroReadsTheSameHoweverItWasSaved) {
  for (const char* gro : {
           "Title\n1\n    1SOL     OW    1   0.125  -1.500  12.250\n   4.0 5.0 6.0\n",
           "Title\r\n    1\r\n    1SOL     OW    1   0.125  -1.500  12.250\r\n   4.0 5.0 6.0\r\n\r\n",
           "\xef\xbb\xbfTitle\n1\n    1SOL     OW    1   0.125  -1.500  12.250  0.1000  0.2000  0.3000\n4\t5\t6",
           "\n1\n    1SOL     OW    1   0.12500  -1.50000  12.25000\n   4.0 5.0 6.0 0 0 0 0 0 0\n\n\n",
           "1\n1\n    1S.L     O.    1   0.125  -1.500  12.250   \n   4.0 5.0 6.0  \n",
       }) {
    SCOPED_TRACE(gro);
    const auto frames = read("a.gro", gro);
    ASSERT_EQ(frames.size(), 1U);
    EXPECT_EQ(frames[0].positions, (std::vector<Vec3f>{{0.125F, -1.5F, 12.25F}}));
    EXPECT_EQ(frames[0].box, (Box{{{4, 0, 0}, {0, 5, 0}, {0, 0, 6}}}));
  }
}

TEST_F(Trajectory, GroTakesStepAndTimeFromEachTitle) {
  const std::string body = "\n1\n    1SOL     OW    1   0.125  -1.500  12.250\n4 5 6\n";
  const auto frames = read("a.gro", "Water at=3 t=   0.50000 step= 250" + body + "Water" + body);
  ASSERT_EQ(frames.size(), 2U);
  EXPECT_EQ(frames[0].step, 250);
  EXPECT_EQ(frames[0].time, 0.5);
  EXPECT_FALSE(frames[1].step || frames[1].time);
}

TEST_F(Trajectory, GroErrorsNameTheLine) {
  const std::string atom = "    1SOL     OW    1   0.125  -1.500  12.250\n";
  const auto expect_error = [&](const std::string& gro, const char* message) {
    EXPECT_THAT([&] { read("a.gro", gro); }, ThrowsMessage<Error>(HasSubstr(message)));
  };
  expect_error("T\n2\n" + atom + "4 5 6\n", "line 4: expected x");
  expect_error("T\n1\n" + atom + atom + "4 5 6\n", "line 4: expected the box");
  expect_error("T\n2\n" + atom + "    1SOL     OW    1   0.12500  -1.50000  12.25000\n4 5 6\n", "line 4: expected y");
  expect_error("T\n1\n    1SOL     OW    1   0,125  -1,500  12,250\n4 5 6\n", "line 3: expected three");
  expect_error("T\n2000000000\n" + atom, "line 3: the file ends before its last atom");
}

TEST_F(Trajectory, EveryTruncationOfABinaryFrameIsAnError) {
  for (const auto& sample : samples()) {
    if (sample.first == "a.gro") continue;
    for (std::size_t size = 1; size < sample.second.size(); ++size) {
      EXPECT_THAT([&] { read(sample.first, sample.second.substr(0, size)); },
                  ThrowsMessage<Error>(HasSubstr(sample.first)))
          << size;
    }
  }
}

TEST_F(Trajectory, ADamagedByteGivesAnErrorOrAFrameOfTheSameSize) {
  for (const auto& [name, bytes] : samples()) {
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      for (const char flip : {'\x40', '\xff'}) {
        std::string damaged = bytes;
        damaged[at] = static_cast<char>(damaged[at] ^ flip);
        try {
          for (const TrajectoryFrame& frame : read(name, damaged)) EXPECT_EQ(frame.positions.size(), 12U) << name << at;
        } catch (const Error& error) {
          EXPECT_EQ(error.kind(), ErrorKind::input);
        }
      }
    }
  }
}

}  // namespace
}  // namespace octomd
