#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "device/device.h"
#include "domain/ledger.h"
#include "domain/step.h"
#include "model/frame.h"
#include "model/run_params.h"
#include "model/state.h"
#include "model/system.h"

namespace octomd {

/// What the parts of a simulation declare while they are built. Rollback, checkpoints, replica exchange, frames and
/// changes of settings follow from it, so the engine need not know any part by name.
class Registry {
 public:
  Registry(Device& device, Ledger& ledger) : device_(&device), ledger_(&ledger) {}

  /// A table on the device that `values_of(params)` fills, now and whenever a setting changes. Its size must not.
  template <typename ValuesOf>
  auto parameters(const RunParams& params, ValuesOf values_of) {
    auto buffer = device_->upload(values_of(params));
    updates_.emplace_back(
        [=, device = device_](const RunParams& changed) { device->write(buffer, values_of(changed)); });
    return buffer;
  }

  /// A buffer that carries values from step to step. It is rolled back with the atoms when a batch is undone.
  template <typename T>
  void keep(const Buffer<T>& buffer) {
    kept_.push_back(buffer.memory());
  }

  /// A buffer that each step leaves zero. It is cleared when a batch is undone, and may be replaced in the meantime.
  void keep_clear(const Buffer<float>& buffer) { cleared_.push_back(&buffer); }

  /// A kept buffer that is also an entry of State::modules, and so is in checkpoints and snapshots. Parts that ask for
  /// the same name share it.
  Buffer<double> state(const std::string& name, std::size_t size, ModuleState::Owner owner);

  /// A buffer through which parts pass values within a step. They find it by its name.
  Buffer<float> channel(const std::string& name, std::size_t size);

  /// Returns the bit that StepKind::periods has at each multiple of the interval. Those steps may have to sum energies.
  struct Period {
    int interval = 0;
    bool needs_energies = false;
  };
  std::uint8_t every(Period period);

  /// Tasks that correct the atoms for the time so many steps ahead: 1 after each update. A fresh start has 0 for the
  /// positions, and then -1 for velocities that are half a step behind.
  using Constraint = std::function<void(Plan&, Step, int steps_ahead)>;
  void constraint(Constraint add_tasks) { constraints_.push_back(std::move(add_tasks)); }

  /// These return entries of the ledger. An energy is a part of the potential, under that name. Samples are entries in
  /// a row, which come with a frame's energies as Frame::samples.
  int energy(std::string name) { return ledger_->module_entry(std::move(name)); }
  int samples(const std::string& name, int count);

  /// With several ranks, the first then has these atoms on every step.
  void needs_atoms(const std::vector<AtomId>& atoms) { atoms_.insert(atoms_.end(), atoms.begin(), atoms.end()); }
  /// With several ranks, the first then has the whole ledger of a step with energies before its modules run.
  void needs_whole_ledger() { gathers_ledger_ = true; }

  /// A reason to stop the run. `what` has {} where the atom is named.
  struct Explanation {
    std::string what, hint;
  };
  /// Returns the code that a kernel gives to report_trouble. Codes count up.
  int trouble(Explanation explanation);

  // The rest is for the engine. Those that copy wait for the device.

  void set_parameters(const RunParams& params) const;
  const std::vector<std::shared_ptr<Memory>>& kept() const { return kept_; }
  void clear() const;
  bool gathers_ledger() const { return gathers_ledger_; }
  const std::vector<Period>& periods() const { return periods_; }
  const std::vector<Constraint>& constraints() const { return constraints_; }
  struct Saved {
    Buffer<double> buffer;
    ModuleState::Owner owner;
  };
  const std::map<std::string, Saved>& saved() const { return saved_; }
  void save(State& state) const;
  /// An entry that the state lacks becomes zeros.
  void load(const State& state) const;
  void sample(Record record, Frame& frame) const;
  const std::vector<AtomId>& needed_atoms() const { return atoms_; }
  /// Null for a code of the engine's own.
  const Explanation* explanation(int trouble) const;

 private:
  Device* device_;
  Ledger* ledger_;
  std::vector<std::function<void(const RunParams&)>> updates_;
  std::vector<std::shared_ptr<Memory>> kept_;
  std::vector<const Buffer<float>*> cleared_;
  std::map<std::string, Saved> saved_;
  std::map<std::string, std::pair<int, int>> samples_;
  std::map<std::string, Buffer<float>> channels_;
  std::vector<Period> periods_;
  std::vector<Constraint> constraints_;
  std::vector<AtomId> atoms_;
  bool gathers_ledger_ = false;
  std::vector<Explanation> explanations_;
};

}  // namespace octomd
