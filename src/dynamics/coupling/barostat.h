#pragma once

#include "dynamics/coupling/baths.h"
#include "dynamics/kinetic.h"
#include "model/state.h"

namespace octomd {

/// Whether anything is below the diagonal.
inline bool has_shear(const Matrix3& m) { return m[1].x != 0 || m[2].x != 0 || m[2].y != 0; }

/// Whether it keeps the elements of the box in proportion, at least those along x and y.
inline bool keeps_box_shape(const BarostatParams& barostat) {
  return barostat.kind != BarostatKind::none &&
         (barostat.geometry == BarostatGeometry::isotropic || barostat.geometry == BarostatGeometry::semi_isotropic);
}

/// Steers the box: Berendsen, C-rescale or Parrinello-Rahman. The arguments must outlive it.
class Barostat {
 public:
  Barostat(Domain& domain, const RunParams& params, const Baths& baths, const Kinetic& kinetic, Buffer<int> tags);

  /// These wait for the device.
  void write(const State& state) const;
  void read(CouplingState& coupling) const;

  /// Once the step's virial and kinetic tensors are complete. Parrinello-Rahman notes the pressure for accelerate();
  /// the others decide on a rescaling.
  void respond(Plan& plan, Step step) const;
  /// Parrinello-Rahman's step, before an update: it sets box_friction() and decides on a rescaling.
  void accelerate(Plan& plan, Step step) const;
  /// Applies the last decision to the atoms and the box.
  void rescale(Plan& plan) const;
  /// Keeps a box that can shear within the tilts that a search allows.
  void straighten_box(Plan& plan) const;

  /// Gives the ledger what energy() and box_velocity() need.
  void record(Plan& plan) const;
  /// Its part of the conserved energy.
  double energy(Record record) const { return record[first_entry_ + barostat_energy]; }
  Matrix3 box_velocity(Record record) const;

  const Buffer<LowerTriangle>& box_friction() const { return box_friction_; }

 private:
  Kernel& kernel(const char* name) const;

  Domain* domain_;
  const RunParams* params_;
  const Baths* baths_;
  const Kinetic* kinetic_;
  Buffer<BarostatSettings> settings_;
  int first_entry_;
  Buffer<int> tags_;
  Buffer<BarostatState> state_;
  Buffer<Rescaling> rescaling_;
  Buffer<LowerTriangle> box_friction_;
};

}  // namespace octomd
