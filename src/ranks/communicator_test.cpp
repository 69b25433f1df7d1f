#include "ranks/communicator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <stdexcept>
#include <string>

#include "ranks/launch.h"
#include "ranks/threads.h"

namespace octomd {
namespace {

using testing::ElementsAre;

class LaunchedRanks : public testing::Environment {
 public:
  void SetUp() override { ranks = join_launched_ranks(); }
  void TearDown() override {
    ranks.reset();
    leave_launched_ranks();
  }
  std::unique_ptr<Communicator> ranks;
};

auto* const launched = static_cast<LaunchedRanks*>(testing::AddGlobalTestEnvironment(new LaunchedRanks));

/// Between threads, or under `mpirun -n 3` between processes.
void on_three_ranks(const std::function<void(Communicator&)>& body) {
  if (launched->ranks->size() == 1) return run_on_threads(3, body);
  ASSERT_EQ(launched->ranks->size(), 3);
  body(*launched->ranks);
}

TEST(Communicator, ReducesInPlace) {
  on_three_ranks([](Communicator& ranks) {
    std::array values = {0.5 * ranks.rank(), -1.0};
    ranks.reduce(std::span<double>(values), Reduction::sum);
    EXPECT_THAT(values, ElementsAre(1.5, -3.0));
    EXPECT_EQ(ranks.sum((std::int64_t{1} << 60) + ranks.rank()), (std::int64_t{3} << 60) + 3);
    EXPECT_EQ(ranks.maximum(-1.0 - ranks.rank()), -1.0);
    EXPECT_TRUE(ranks.any(ranks.rank() == 1));
  });
}

TEST(Communicator, SharesSequencesOfAnyLength) {
  on_three_ranks([](Communicator& ranks) {
    const int own = ranks.rank();
    std::string word(own, 'a' + own);
    EXPECT_THAT(ranks.all_gather(word), ElementsAre("", "b", "cc"));
    ranks.broadcast(word, 1);
    EXPECT_EQ(word, "b");
    const std::vector<std::vector<int>> parts = {{}, {own}, {own, own}};
    EXPECT_THAT(ranks.all_to_all(parts), ElementsAre(std::vector(own, 0), std::vector(own, 1), std::vector(own, 2)));
  });
}

TEST(Communicator, MatchesMessagesByTagAndOrder) {
  on_three_ranks([](Communicator& ranks) {
    const int previous = (ranks.rank() + 2) % 3;
    const std::array sent = {ranks.rank(), 10, 20};
    std::array<int, 3> received{};
    std::vector<std::unique_ptr<Transfer>> transfers;
    transfers.reserve(6);
    for (int index = 0; index < 3; ++index) {
      transfers.push_back(ranks.send(std::as_bytes(std::span(&sent[index], 1)), (ranks.rank() + 1) % 3, index / 2));
    }
    for (const int index : {2, 0, 1}) {
      transfers.push_back(ranks.receive(std::as_writable_bytes(std::span(&received[index], 1)), previous, index / 2));
    }
    for (; !transfers.empty(); transfers.pop_back()) transfers.back()->wait();
    EXPECT_THAT(received, ElementsAre(previous, 10, 20));
  });
}

TEST(Communicator, SplitsInOrder) {
  on_three_ranks([](Communicator& ranks) {
    const auto part = ranks.split(ranks.rank() % 2);
    EXPECT_EQ(part->rank(), ranks.rank() / 2);
    EXPECT_EQ(part->all_gather_one(ranks.rank()), ranks.rank() == 1 ? std::vector{1} : (std::vector{0, 2}));
    EXPECT_EQ(ranks.split_by_node()->size(), 3);
  });
}

TEST(Communicator, SharesMemory) {
  on_three_ranks([](Communicator& ranks) {
    const auto memory = ranks.share_memory(ranks.rank() + 1);
    memory->parts[ranks.rank()][ranks.rank()] = static_cast<std::byte>(10 + ranks.rank());
    ranks.barrier();
    for (int rank = 0; rank < 3; ++rank) {
      EXPECT_EQ(static_cast<int>(memory->parts[rank][rank]), 10 + rank);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory->parts[rank]) % SharedMemory::alignment, 0U);
    }
  });
}

TEST(Threads, PassOnTheFailureThatOthersWaitFor) {
  const auto fail_one = [](Communicator& ranks) {
    if (ranks.rank() == 2) throw std::runtime_error("the cause");
    ranks.barrier();
  };
  EXPECT_THAT([&] { run_on_threads(3, fail_one); }, testing::ThrowsMessage<std::runtime_error>("the cause"));
}

}  // namespace
}  // namespace octomd
