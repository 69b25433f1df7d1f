#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "formats/tpr.h"
#include "model/host_force.h"

namespace octomd {

/// The user's own PLUMED, from the library that PLUMED_KERNEL names. As in GROMACS, its log is PLUMED.OUT, and its
/// bias is no part of the potential energy.
class Plumed final : public HostForce {
 public:
  /// Call it before a device is opened, whose driver may bring an older libstdc++ than PLUMED needs.
  static void prepare_loading();

  /// Open the device first: an OpenCL driver may need a newer libstdc++ than the one that PLUMED would bring.
  Plumed(const std::filesystem::path& script, const TprFile& input);

  bool has_energy() const override { return false; }
  int most_atoms() const override { return static_cast<int>(masses_.size()); }
  std::span<const AtomId> atoms_at(std::int64_t step) override;
  Result compute(std::int64_t step, const Box& box, std::span<const Vec3f> positions, std::span<Vec3f> forces) override;

  /// Has it flush its files and save its state in the next step.
  void note_checkpoint() { is_checkpoint_ = 1; }
  bool has_ended_run() const { return ends_run_ != 0; }

 private:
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
  int ends_run_ = 0, is_checkpoint_ = 0;

  std::filesystem::path script_;
  std::vector<AtomId> atoms_;
  std::unique_ptr<void, void (*)(void*)> instance_;
};

}  // namespace octomd
