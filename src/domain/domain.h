#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/box.h"
#include "base/range.h"
#include "device/device.h"
#include "domain/borders.h"
#include "domain/controls.h"
#include "domain/ledger.h"
#include "domain/ownership.h"
#include "domain/registry.h"
#include "domain/step.h"
#include "model/run_params.h"
#include "model/state.h"
#include "model/system.h"

namespace octomd {

#include "domain/layout.inc"

class Halo;

inline int whole_super_clusters(std::int64_t slots) {
  return static_cast<int>((slots + super_cluster_size - 1) / super_cluster_size * super_cluster_size);
}

/// Whole super-clusters for so many atoms, however they fall into so many columns.
inline int slots_for(int atoms, int columns) {
  return whole_super_clusters(atoms + std::int64_t{super_cluster_size - 1} * std::min(columns, atoms));
}

/// The atoms that a search sorts into clusters.
struct Arrivals {
  /// For each, its AtomId and its column, which is -1 for one that is left out. Without labels they are all atoms, in
  /// the order of their AtomIds, and `positions` are by slot.
  Buffer<Float4> labels;
  Buffer<Float4> positions;
  Buffer<int> slots;  ///< The sorting sets them.
  int count = 0;
};

/// How often the room for atoms from other ranks, and the regions for their charges, have proved too small.
struct Enlargements {
  int room = 0, regions = 0;
};

/// The atoms that this device works on, and their arrays.
///
/// Positions and forces are in *slots*, which a search reassigns so that neighbours in space are neighbours in memory.
/// A search also puts each atom, on its own, into the box, so any pair of atoms needs nearest_image.
/// Until the first search, an atom's slot is its place.
///
/// With several ranks, each has some of the grid's columns as its *home*. It computes the pairs and the mesh for the
/// atoms there, whoever owns them. The slots are then those of the home, those of the *halo* around it, and one more
/// for each atom that it owns or needs as a *ghost*. A rank that is alone has only the first.
class Domain {
 public:
  Domain(Device& device, const System& system, bool periodic_z = true);
  Domain(Device& device, const System& system, const RunParams& params, const Decomposition& decomposition = {});
  ~Domain();

  Device& device() const { return *device_; }
  /// Of the whole system.
  int atom_count() const { return atom_count_; }
  int owned_count() const { return static_cast<int>(ownership.atoms().size()); }
  bool periodic_z() const { return periodic_z_; }

  /// The ends of the home's slots, of the halo's and of all. Each is a multiple of super_cluster_size.
  int home_slots() const { return home_slots_; }
  int cluster_slots() const { return cluster_slots_; }
  int slot_count() const { return static_cast<int>(positions.size()); }

  const GridShape& grid() const { return grid_; }
  /// The ranks come in strips of so many, which lie side by side along y.
  int strip_size() const;
  /// Sets the search grid, and makes room for the fillers of its columns. The positions must be set afterwards.
  void set_grid(GridShape grid);

  /// Asks for the atom's position on every step, from the next lay_out on. The force on it goes to its owner.
  void need(AtomId atom);
  /// Draws the borders between the homes, and makes room for what lists of this radius and the ghosts need. Returns
  /// whether that has changed the slots. Earlier plans are then void, and a search must follow.
  bool lay_out(double radius);
  /// Makes the next lay_out the cure for trouble_domain_full or trouble_left_region.
  void enlarge(int trouble);
  Enlargements enlargements() const;
  void set_enlargements(Enlargements counts);
  /// Whether the ranks' times ask for another lay_out.
  bool wants_other_borders();
  /// For each rank, where the atoms of its home stay between two searches.
  std::vector<Region> regions() const;
  /// Lines for the log: on the domains, and on the traffic and the balance in so many steps.
  std::vector<std::string> describe() const;
  std::vector<std::string> describe_traffic(std::int64_t steps) const;

  /// Adds the tasks that take the owned atoms' positions to wherever they are needed, and before a search choose that.
  void send_positions(Plan& plan, Step step, double radius) const;
  /// Adds those that move the forces on them to their owners. `sums` is the target of a ForceSums.
  void return_forces(Plan& plan, const Buffer<Float4>& sums) const;
  Arrivals arrivals() const;

  /// These wait for the device. They take values for all atoms, and return those of the owned ones, by place. Setting
  /// the positions clears the forces, and a search must follow.
  void set_positions(const std::vector<Vec3f>& values);
  void set_velocities(const std::vector<Vec3f>& values) { set_owned_velocities(ownership.by_place(values)); }
  void set_owned_velocities(const std::vector<Vec3f>& by_place);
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
  /// These are queued: before those buffers are copied, and after they have been overwritten.
  void before_keeping() const;
  void after_restoring() const;

  /// Turns the places that a status has into AtomIds.
  void name_atoms(Status& found) const;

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

  Peers peers;
  Ownership ownership;
  Buffer<Float4> positions;   ///< By slot; w is the charge, or 0 for a perturbed atom.
  Buffer<Float4> forces;      ///< By slot. Zero at the start of a step: the integrator clears what it consumes.
  Buffer<Float4> velocities;  ///< By place; w is the inverse mass, or 0 for a virtual site.
  Buffer<AtomId> owned_atoms;
  // For a rank that is alone, these three are one buffer.
  Buffer<int> slot_of_place;
  Buffer<int> slot_of_atom;          ///< For the owned atoms and the ghosts.
  Buffer<int> cluster_slot_of_atom;  ///< In the home or the halo, or -1.
  Buffer<int> atom_of_slot;          ///< The opposite; -1 for a filler.
  Buffer<int> rank_of_column;
  /// By AtomId, what makes long molecules whole: see domain/images.inc. Empty if no molecule is long.
  Buffer<Int2> images;
  Buffer<DeviceBox> box;
  Buffer<Controls> controls;
  Buffer<Status> status;
  Buffer<Vec3f> frame;  ///< By place.
  Ledger ledger;
  Registry registry;

 private:
  friend class Halo;

  Domain(Device& device, const System& system, const RunParams* params, const Decomposition& decomposition);
  void allocate_slots(int count);
  void assign_slots(int home_slots, int cluster_slots, const std::vector<AtomId>& ghosts);
  Kernel& bookkeeping_kernel(const char* name) const;
  void copy_to_frame(Plan& plan, const Buffer<Float4>& values, bool by_slot, int part, bool adds = false) const;
  std::vector<Vec3f> read_by_slot(const Buffer<Float4>& buffer) const;

  Device* device_;
  int atom_count_, home_slots_ = 0, cluster_slots_ = 0;
  bool periodic_z_;
  GridShape grid_{1, 1, 1};
  std::optional<Vec3> open_corner_;
  std::vector<float> charges_, inverse_masses_;  ///< By place.
  std::unique_ptr<Halo> halo_;                   ///< Null for a rank that is alone.
};

Box to_box(const DeviceBox& box);

}  // namespace octomd
