#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "formats/tpr.h"
#include "model/host_force.h"
#include "run/plumed_script.h"

namespace octomd {

/// The user's own PLUMED, from the library that PLUMED_KERNEL names. As in GROMACS, its bias is no part of the
/// potential energy of dynamics.
class Plumed final : public HostForce {
 public:
  /// Call it before a device is opened, whose driver may bring an older libstdc++ than PLUMED needs.
  static void prepare_loading();

  /// Throws if the script or PLUMED is missing, or if the script cannot work here. It touches no file.
  static void check(const PlumedScript& script);

  Plumed(PlumedScript script, const TprFile& input, bool is_continued);
  Plumed(const Plumed&) = delete;
  Plumed& operator=(const Plumed&) = delete;
  ~Plumed() override;

  /// A minimiser has to know the bias's energy, and each structure that it tries is a step for PLUMED.
  void set_minimising(bool is_minimising) { is_minimising_ = is_minimising; }

  bool has_energy() const override { return is_minimising_; }
  bool needs_potential() const override { return reads_energy_; }
  void note_potential(double energy) override { potential_ = energy; }
  int most_atoms() const override { return static_cast<int>(masses_.size()); }
  std::span<const AtomId> atoms_at(std::int64_t step) override;
  Result compute(std::int64_t step, const Box& box, std::span<const Vec3f> positions, std::span<Vec3f> forces) override;

  /// The bias on all atoms as if they were those of a step. No hill is added, and nothing is printed.
  double try_atoms(std::int64_t step, const Box& box, std::span<const Vec3f> positions, double potential);

  /// Has it flush its files and save its state in the next step.
  void note_checkpoint() { is_checkpoint_ = 1; }
  bool has_ended_run() const { return ends_run_ != 0; }

 private:
  void join_replicas(int mpi_group);
  void prepare(std::int64_t step);
  void share_atoms(const Box& box);
  void command(const char* key, const void* value = nullptr);
  template <typename T>
  void set(const char* key, T value) {
    command(key, &value);
  }

  // PLUMED keeps the addresses of these, so they outlive it.
  std::vector<double> masses_, charges_;
  std::vector<Vec3> positions_, forces_;
  Box box_{};
  Matrix3 virial_{};
  double potential_ = 0;
  int ends_run_ = 0, is_checkpoint_ = 0;

  PlumedScript script_;
  bool reads_energy_;
  bool is_minimising_ = false;
  std::int64_t steps_computed_ = 0, next_step_ = 0;
  std::vector<AtomId> atoms_;
  std::unique_ptr<void, void (*)(void*)> instance_;
};

}  // namespace octomd
