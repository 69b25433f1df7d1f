#include "engine/pieces.h"

#include <algorithm>
#include <array>
#include <span>

namespace octomd {
namespace {

constexpr std::array piece_lengths{20, 10, 5, 1};

/// For each step, the lengths of the pieces that may start there, longest first. A piece starts at a multiple of its
/// length from the last search, and ends before the next, since the kinds of step repeat from search to search.
std::vector<std::vector<int>> allowed_lengths(const Batch& batch) {
  std::vector<std::vector<int>> allowed;
  std::int64_t age = batch.list_age;
  for (std::span<const StepKind> rest = batch.kinds; !rest.empty(); rest = rest.subspan(1), ++age) {
    if (rest.front().search) age = 0;
    const auto room = std::ranges::find_if(rest.subspan(1), &StepKind::search) - rest.begin();
    std::ranges::copy_if(piece_lengths, std::back_inserter(allowed.emplace_back()),
                         [&](int length) { return age % length == 0 && length <= room; });
  }
  return allowed;
}

Piece piece_at(const Batch& batch, std::ptrdiff_t start, int length, bool ends_batch) {
  return {{batch.kinds.begin() + start, batch.kinds.begin() + start + length}, ends_batch};
}

}  // namespace

std::vector<Piece> pieces_of(const Batch& batch) {
  const std::vector<std::vector<int>> allowed = allowed_lengths(batch);
  std::vector<Piece> pieces;
  for (std::ptrdiff_t start = 0; start < std::ssize(allowed); start += allowed[start].front()) {
    const int length = allowed[start].front();
    pieces.push_back(piece_at(batch, start, length, start + length == std::ssize(allowed)));
  }
  return pieces;
}

std::vector<Piece> possible_pieces(const Batch& batch) {
  std::vector<Piece> pieces;
  for (std::ptrdiff_t start = 0; const std::vector<int>& lengths : allowed_lengths(batch)) {
    for (const int length : lengths) {
      for (const bool ends_batch : {false, true}) pieces.push_back(piece_at(batch, start, length, ends_batch));
    }
    ++start;
  }
  return pieces;
}

}  // namespace octomd
