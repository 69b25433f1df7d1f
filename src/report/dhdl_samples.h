#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/edr.h"
#include "model/frame.h"
#include "model/run_params.h"

namespace octomd {

/// The free-energy data of a step, in the two forms that `gmx bar` and alchemlyb read. The parameters must outlive it.
class DhdlSamples {
 public:
  DhdlSamples(const RunParams& params, bool is_rerun);

  bool is_due_at(std::int64_t step) const { return is_rerun_ || is_due(step, settings_.output_interval); }

  std::string xvg_header() const;
  std::string xvg_row(const Frame& frame) const;

  /// For an energy file, whose frames each hold the samples since the frame before.
  std::size_t column_count() const { return columns_.size(); }
  void add_sample(const Frame& frame, PendingSamples& pending) const;
  /// There are blocks even without a sample, since `gmx bar` wants them in every frame.
  std::vector<EdrBlock> take_edr_blocks(PendingSamples& pending) const;

 private:
  /// The values are those of an energy file.
  enum class Content : std::uint8_t { difference, derivative, energy, pv };

  struct Column {
    Content content{};
    std::string observable, legend;
    int derivative = 0;          ///< Its place among the derivatives.
    std::vector<double> lambda;  ///< The state that a difference goes to.
    double temperature = 0;      ///< Its temperature, with simulated tempering.
  };

  void choose_columns();
  bool is_scalar() const { return settings_.initial_state < 0 && kinds_.size() == 1; }
  std::vector<double> own_lambda(std::int64_t step) const;
  std::string subtitle() const;

  const RunParams* params_;
  FreeEnergyParams settings_;
  bool is_rerun_;
  std::vector<int> kinds_;  ///< Those with a derivative of their own.
  std::vector<Column> columns_;
};

}  // namespace octomd
