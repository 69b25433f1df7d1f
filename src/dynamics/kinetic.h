#pragma once

#include "domain/domain.h"
#include "dynamics/group_sums.h"
#include "model/run_params.h"
#include "model/state.h"

namespace octomd {

/// The kinetic tensor of each temperature group. It keeps those of two consecutive steps, for leap-frog's mean.
///
/// Measuring is a task of its own that only reads the velocities, so it runs beside the forces.
class Kinetic {
 public:
  Kinetic(Domain& domain, const System& system, const RunParams& params);

  /// Measures the velocities as they are now, as those that the step at `offset` starts with.
  void measure(Plan& plan, int offset, const Buffer<Float4>& velocities) const;

  /// These give the ledger the step's box, and the tensors and their derivative by lambda at the time of its forces.
  void record_box(Plan& plan, Step step) const;
  void record_tensors(Plan& plan, Step step) const;
  Box box(Record record) const;
  double step_number(Record record) const { return record[box_entry_ + 6]; }
  Matrix3 tensor(Record record, int group) const;

  /// The tensors that `step` starts with. These wait for the device.
  void read(std::int64_t step, CouplingState& coupling) const;
  void write(std::int64_t step, const CouplingState& coupling) const;

  /// For kernels that include kinetic.inc.
  const Buffer<double>& rows() const { return rows_; }
  const GroupChunks& chunks() const { return chunks_; }
  int is_leap_frog() const { return is_leap_frog_; }

 private:
  Kernel& kernel(const char* name) const;

  Domain* domain_;
  int group_count_;
  int is_leap_frog_;
  int box_entry_, tensor_entry_;
  int slope_entry_ = -1;
  GroupChunks chunks_;
  Buffer<float> mass_changes_;  ///< By place, from state A to B. Empty if there are none.
  Buffer<double> rows_;
};

}  // namespace octomd
