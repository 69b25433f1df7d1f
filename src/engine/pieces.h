#pragma once

#include <compare>
#include <vector>

#include "engine/schedule.h"

// A caller who takes a few steps at a time cuts batches anywhere. A plan for each such batch would cost more than its
// steps, so they are put together from a small stock of pieces.
namespace octomd {

/// Consecutive steps of a batch that have one plan.
struct Piece {
  std::vector<StepKind> kinds;
  bool ends_batch = true;

  friend auto operator<=>(const Piece&, const Piece&) = default;
};

std::vector<Piece> pieces_of(const Batch& batch);

/// All that pieces_of may give for any part of the batch.
std::vector<Piece> possible_pieces(const Batch& batch);

}  // namespace octomd
