#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/box.h"
#include "device/device.h"
#include "domain/ledger.h"
#include "domain/step.h"
#include "model/run_params.h"
#include "model/system.h"

namespace octomd {

#include "domain/layout.inc"

/// The atoms that this device works on, and their arrays.
///
/// Atoms have a local index: the owned atoms, then the halo. With one domain there is no halo, and the local index is
/// the AtomId. Positions and forces are in *slots*, which a search reassigns so that neighbours in space are neighbours
/// in memory. A search also puts each atom, on its own, into the box, so any pair of atoms needs nearest_image.
/// Until the first search, an atom's slot is its local index.
class Domain {
 public:
  /// A filler slot has no atom and no charge, and is this far out on every axis.
  static constexpr float filler_position = -1e6F;

  Domain(Device& device, const System& system, bool periodic_z = true, double mass_lambda = 0);
  Domain(Device& device, const System& system, const RunParams& params);

  Device& device() const { return *device_; }
  int owned_count() const { return owned_count_; }
  int local_count() const { return owned_count_; }
  /// A multiple of super_cluster_size. It is final once the pair list has been built.
  int slot_count() const { return static_cast<int>(positions.size()); }
  bool periodic_z() const { return periodic_z_; }

  /// Makes room for at least `count` slots. It forgets the positions.
  void reserve_slots(int count);

  /// These wait for the device. Setting the positions makes each atom's slot its local index, and clears the forces.
  void set_positions(const std::vector<Vec3f>& values);
  void set_velocities(const std::vector<Vec3f>& values);
  void set_box(const Box& value);
  void set_step(std::int64_t step) { device_->write(batch_start, {step}); }
  std::vector<Vec3f> read_positions() const { return read_by_slot(positions); }
  std::vector<Vec3f> read_forces() const { return read_by_slot(forces); }
  std::vector<Vec3f> read_velocities() const;
  Box read_box() const;

  /// Names a buffer that carries state from step to step, so that a batch can be undone. Those below are kept already.
  template <typename T>
  void keep(const Buffer<T>& buffer) {
    kept_.push_back(buffer.memory());
  }
  std::vector<std::shared_ptr<Memory>> kept() const;

  /// Adds the task that zeroes the forces, for when no integrator consumes them.
  void clear_forces(Plan& plan) const;
  /// Adds the task that ends a batch.
  void advance_clock(Plan& plan, int steps) const;

  /// These add the task that copies a field to `frame`: positions, velocities and forces, one after the other.
  void copy_positions_to_frame(Plan& plan) const { copy_to_frame(plan, positions, true, 0); }
  void copy_velocities_to_frame(Plan& plan) const { copy_to_frame(plan, velocities, false, 1); }
  void copy_forces_to_frame(Plan& plan) const { copy_to_frame(plan, forces, true, 2); }
  void add_forces_to_frame(Plan& plan, const Buffer<Float4>& more) const { copy_to_frame(plan, more, true, 2, true); }
  void copy_box(Plan& plan, const Buffer<DeviceBox>& boxes, int row) const;

  Buffer<Float4> positions;   ///< By slot; w is the charge, or 0 for a perturbed atom.
  Buffer<Float4> forces;      ///< By slot. Zero at the start of a step: the integrator clears what it consumes.
  Buffer<Float4> velocities;  ///< By local index; w is the inverse mass, or 0 for a virtual site.
  Buffer<int> slot_of_atom;
  Buffer<int> atom_of_slot;  ///< -1 for a filler.
  Buffer<DeviceBox> box;
  Buffer<std::int64_t> batch_start;  ///< The number of the batch's first step.
  Buffer<Status> status;
  Buffer<Vec3f> frame;
  Ledger ledger;

 private:
  Kernel& bookkeeping_kernel(const char* name) const;
  void copy_to_frame(Plan& plan, const Buffer<Float4>& values, bool by_slot, int part, bool adds = false) const;
  std::vector<Vec3f> read_by_slot(const Buffer<Float4>& buffer) const;

  Device* device_;
  int owned_count_;
  bool periodic_z_;
  std::vector<float> charges_, inverse_masses_;
  std::vector<std::shared_ptr<Memory>> kept_;
};

Box to_box(const DeviceBox& box);

}  // namespace octomd
