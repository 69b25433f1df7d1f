#include "forces/pme/grid_exchange.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace octomd {
namespace {

/// A work-group copies at most so many pairs of floats.
constexpr int longest_run = 1024;

}  // namespace

void GridExchange::lay_out(Buffer<float> from, Buffer<float> to,
                           const std::function<std::vector<GridRun>(int from, int to)>& runs) {
  from_ = std::move(from);
  to_ = std::move(to);
  const int own = peers_->rank(), ranks = peers_->size();
  std::vector<std::vector<GridRun>> sent(ranks), received(ranks);
  std::vector<int> quads(ranks);
  // A copy between joined devices needs no stop on the way.
  const bool is_direct = peers_->are_joined() && !moves_;
  for (int rank = 0; rank < ranks; ++rank) {
    sent[rank] = runs(own, rank);
    if (!is_direct) received[rank] = runs(rank, own);
    int floats = 0;
    for (const GridRun& run : sent[rank]) floats += run.length;
    quads[rank] = (floats + 3) / 4;
  }
  if (is_direct) {
    mailbox_.aim_at(*to_.memory(), quads);
  } else {
    mailbox_.resize(quads);
  }

  std::vector<Int4> pieces;
  for (int rank = 0; rank < ranks; ++rank) {
    for (int packed = 0; const GridRun& run : sent[rank]) {
      const int start = is_direct ? run.to / 2 : packed, pairs = run.length / 2;
      for (int done = 0; done < pairs; done += longest_run)
        pieces.push_back(
            {run.from / 2 + done, std::min(longest_run, pairs - done), mailbox_.sent_start(rank), start + done});
      packed += pairs;
    }
  }
  sent_ = peers_->device().upload_if_any(pieces);
  lay_out_receiving(received);
}

// The runs from several ranks may overlap, so they are cut wherever one starts or ends.
void GridExchange::lay_out_receiving(const std::vector<std::vector<GridRun>>& runs_of_rank) {
  struct Edge {
    int place;
    std::optional<int> offset;  ///< At a start: from a place in the array to that in the inbox.
    int rank;
  };
  std::vector<Edge> edges;
  for (int rank = 0; rank < peers_->size(); ++rank) {
    for (int start = 2 * mailbox_.received_start(rank); const GridRun& run : runs_of_rank[rank]) {
      edges.insert(edges.end(), {{run.to / 2, start - run.to / 2, rank}, {(run.to + run.length) / 2, {}, rank}});
      start += run.length / 2;
    }
  }
  std::ranges::sort(edges, {}, [](const Edge& edge) { return std::pair(edge.place, edge.offset.has_value()); });

  std::vector<Int4> pieces;
  std::vector<int> sources;
  std::map<int, int> offset_of_rank;
  for (int first = 0; const auto& [place, offset, rank] : edges) {
    for (; first < place && !offset_of_rank.empty(); first += longest_run) {
      const auto begin = static_cast<int>(sources.size());
      for (const auto& open : offset_of_rank) sources.push_back(first + open.second);
      pieces.push_back({first, std::min(longest_run, place - first), begin, static_cast<int>(sources.size())});
    }
    first = place;
    offset_of_rank.erase(rank);
    if (offset) offset_of_rank[rank] = *offset;
  }
  received_ = peers_->device().upload_if_any(pieces);
  sources_ = peers_->device().upload_if_any(sources);
}

void GridExchange::add_tasks(Plan& plan) {
  Device& device = peers_->device();
  const int group_size = device.properties().group_size(256);
  const auto kernel = [&](const char* name) -> Kernel& {
    return device.kernel({.file = "forces/pme/grid_exchange.kernel", .name = name, .group_size = group_size});
  };
  mailbox_.send(plan, kernel("post_runs"), std::ssize(sent_) * group_size, reads(sent_), int{moves_}, writes(from_));
  const Buffer<Float4>& inbox = mailbox_.receive(plan);
  plan.launch(kernel("take_runs"), static_cast<int>(received_.size()), reads(inbox), reads(received_), reads(sources_),
              int{moves_}, writes(to_));
}

}  // namespace octomd
