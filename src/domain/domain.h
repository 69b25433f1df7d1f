#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/box.h"
#include "base/range.h"
#include "device/device.h"
#include "domain/controls.h"
#include "domain/ledger.h"
#include "domain/peers.h"
#include "domain/registry.h"
#include "domain/step.h"
#include "model/run_params.h"
#include "model/state.h"
#include "model/system.h"

namespace octomd {

#include "domain/layout.inc"

/// The parts of the atoms that a rank has. One that is alone owns them all.
enum class Part : std::uint8_t {
  owned,   ///< It moves them.
  halo,    ///< Other ranks' atoms, whose pairs with the owned ones it computes.
  ghosts,  ///< Other ranks' atoms that only its other terms need.
};

/// What goes along when an atom changes its owner: its entries of Domain::positions and Domain::velocities.
struct Particle {
  Float4 position, velocity;
};

/// The atoms that this device works on, and their arrays.
///
/// Positions and forces are in *slots*, which a search reassigns so that neighbours in space are neighbours in memory.
/// A search also puts each atom, on its own, into the box, so any pair of atoms needs nearest_image.
/// Until the first search, an atom's slot is its place in `local_atoms`.
class Domain {
 public:
  /// A filler slot has no atom and no charge, and is this far out on every axis.
  static constexpr float filler_position = -1e6F;

  /// One of several `ranks` has no atoms until set_local_atoms.
  Domain(Device& device, const System& system, bool periodic_z = true, double mass_lambda = 0,
         Communicator* ranks = nullptr);
  Domain(Device& device, const System& system, const RunParams& params, Communicator* ranks = nullptr);

  Device& device() const { return *device_; }
  /// Of the whole system.
  int atom_count() const { return static_cast<int>(charges_.size()); }
  /// The part's places in `local_atoms`.
  Range places(Part part) const { return places_[static_cast<int>(part)]; }
  int owned_count() const { return places(Part::owned).end; }
  int local_count() const { return places(Part::ghosts).end; }
  /// The owned atoms' slots start at 0. They and the halo's are whole super-clusters.
  Range slots(Part part) const { return slots_[static_cast<int>(part)]; }
  /// A multiple of super_cluster_size. For a rank that is alone, it is final once the pair list has been built.
  int slot_count() const { return static_cast<int>(positions.size()); }
  bool periodic_z() const { return periodic_z_; }

  /// Makes room for at least `count` slots. It forgets the positions.
  void reserve_slots(int count);

  /// Replaces the atoms of one of several ranks, and leaves room for `spare_slots` fillers. `atoms` has the parts one
  /// after the other, and only the `owned` ones get slots.
  void set_local_atoms(const std::vector<AtomId>& atoms, const std::vector<Particle>& owned, int halo_count,
                       int spare_slots);
  /// Gives the imported atoms from `part` on consecutive slots, after those of the part before.
  void line_up(Part part);
  void set_slots(Part part, Range slots) { slots_[static_cast<int>(part)] = slots; }
  Particle particle(AtomId atom, const State& state) const;
  std::vector<Particle> read_particles() const;

  /// These wait for the device, and go by AtomId; only the owned atoms' entries count. Setting the positions is for a
  /// rank that is alone. It makes each atom's slot its AtomId, and clears the forces.
  void set_positions(const std::vector<Vec3f>& values);
  void set_velocities(const std::vector<Vec3f>& values);
  void set_box(const Box& value);
  void set_step(std::int64_t step) { device_->write_bytes(*controls.memory(), &step, sizeof step); }
  /// Gives the controls, and all of the registry's parameters, the values of these settings.
  void set_parameters(const RunParams& params);
  std::vector<Vec3f> read_positions() const { return read_by_slot(positions); }
  std::vector<Vec3f> read_forces() const { return read_by_slot(forces); }
  std::vector<Vec3f> read_velocities() const;
  Box read_box() const;

  /// All that carries state from step to step: the atoms, the box, and what has been given to the registry.
  std::vector<std::shared_ptr<Memory>> kept() const;

  /// Adds the task that zeroes the forces, for when no integrator consumes them.
  void clear_forces(Plan& plan) const;
  /// Adds the task that moves the ledger's totals to a row of `records`. Rows count from the plan's first.
  void close_ledger(Plan& plan, const Buffer<double>& records, int row) const;
  /// These add the task that advances the controls' step. The second also closes the status's notes.
  void end_piece(Plan& plan, int steps, int rows) const;
  void end_batch(Plan& plan, int steps) const;

  /// These add the task that copies the owned atoms' field to `frame`: positions, velocities and forces, one after the
  /// other.
  void copy_positions_to_frame(Plan& plan) const { copy_to_frame(plan, positions, true, 0); }
  void copy_velocities_to_frame(Plan& plan) const { copy_to_frame(plan, velocities, false, 1); }
  void copy_forces_to_frame(Plan& plan) const { copy_to_frame(plan, forces, true, 2); }
  void add_forces_to_frame(Plan& plan, const Buffer<Float4>& more) const { copy_to_frame(plan, more, true, 2, true); }
  /// Adds the task that does the opposite for positions and velocities, and leaves the atoms in their slots.
  void load_from_frame(Plan& plan) const;
  void copy_box(Plan& plan, const Buffer<DeviceBox>& boxes, int row) const;

  Buffer<Float4> positions;    ///< By slot; w is the charge, or 0 for a perturbed atom.
  Buffer<Float4> forces;       ///< By slot. Zero at the start of a step: the integrator clears what it consumes.
  Buffer<Float4> velocities;   ///< By AtomId; w is the inverse mass, or 0 for a virtual site.
  Buffer<AtomId> local_atoms;  ///< Part by part. The owned ones are in rising order.
  Buffer<int> slot_of_atom;    ///< -1 for an atom that is not here.
  Buffer<int> atom_of_slot;    ///< -1 for a filler.
  /// By AtomId, what makes long molecules whole: see domain/images.inc. Empty if no molecule is long.
  Buffer<Int2> images;
  Buffer<DeviceBox> box;
  Buffer<Controls> controls;
  Buffer<Status> status;
  Buffer<Vec3f> frame;
  Peers peers;
  Ledger ledger;
  Registry registry;

 private:
  Kernel& bookkeeping_kernel(const char* name) const;
  void copy_to_frame(Plan& plan, const Buffer<Float4>& values, bool by_slot, int part, bool adds = false) const;
  std::vector<Vec3f> read_by_slot(const Buffer<Float4>& buffer) const;

  Device* device_;
  std::array<Range, 3> places_{}, slots_{};
  bool periodic_z_;
  std::optional<Vec3> open_corner_;
  std::vector<float> charges_, inverse_masses_;
};

Box to_box(const DeviceBox& box);

}  // namespace octomd
