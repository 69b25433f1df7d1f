#pragma once

#include "domain/domain.h"
#include "dynamics/group_sums.h"
#include "model/run_params.h"

namespace octomd {

/// The kinetic tensor of each temperature group. It keeps those of two consecutive steps, for leap-frog's mean.
///
/// Measuring is a task of its own that only reads the velocities, so it runs beside the forces.
class Kinetic {
 public:
  Kinetic(Domain& domain, const System& system, const RunParams& params);

  /// Measures the velocities as they are now, as those that the step at `offset` starts with.
  void measure(Plan& plan, int offset) const;

  /// These give the ledger the step's box, and the tensors at the time of its forces.
  void record_box(Plan& plan) const;
  void record_tensors(Plan& plan, Step step) const;
  Box box(Record record) const;
  Matrix3 tensor(Record record, int group) const;

  /// The tensors that `step` starts with. These wait for the device.
  std::vector<Matrix3> read(std::int64_t step) const;
  void write(std::int64_t step, const std::vector<Matrix3>& tensors) const;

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
  GroupChunks chunks_;
  Buffer<double> rows_;
};

}  // namespace octomd
