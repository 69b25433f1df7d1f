#pragma once

#include <cstdint>
#include <optional>

namespace octomd::cuda {

/// Ways of launching that are still to be timed against each other. OCTOMD_CUDA_TRY lists those that are on.
struct Experiment {
  enum class Edges : std::uint8_t { none, urgent, single, all };

  bool graphs = true;           ///< "no-graphs"
  bool priorities = true;       ///< "no-priorities"
  bool serial = false;          ///< "serial": each task follows the one before it.
  Edges edges = Edges::none;    ///< "edges=urgent", "edges=single", "edges=all": which are programmatic.
  bool early_launch = false;    ///< "early"
  std::optional<int> carveout;  ///< "carveout=PERCENT"
};

const Experiment& experiment();

}  // namespace octomd::cuda
