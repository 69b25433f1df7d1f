#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/fingerprint.h"

namespace octomd {

struct Frame;
struct RunParams;
class Settings;
struct State;
struct System;
class Topology;

/// An .xvg file of a module, with a row every `interval` steps.
struct ModuleTable {
  struct Column {
    std::string legend;
    double value;
  };

  std::string_view file;  ///< The name of a ModuleFile.
  int interval = 0;
  std::string title, axis_label;
};

/// Arrays that a module adds to a frame of the .edr file. The id says what they mean.
struct ModuleBlock {
  int id = 0;
  std::vector<std::vector<double>> arrays;
};

/// Takes a simulation's values, and returns those of each simulation of the ensemble.
using AllGather = std::function<std::vector<std::vector<double>>(const std::vector<double>&)>;

/// What the input says about one module, such as a bias. It knows nothing of devices or of the layout of files.
class ModuleSettings {
 public:
  virtual ~ModuleSettings() = default;
  virtual std::unique_ptr<ModuleSettings> clone() const = 0;

  /// The .mdp option that turns it on.
  virtual std::string_view name() const = 0;

  /// Throws an input Error for the first value that no run could use.
  virtual void check(const System& system, const RunParams& params) const = 0;
  /// Names each valid setting that octomd does not run.
  virtual std::vector<std::string> unsupported(const System& /*system*/, const RunParams& /*params*/) const {
    return {};
  }

  /// For a system that is built without grompp. The first finds atoms by their groups' names, before the check. The
  /// second derives what depends on the start, after it.
  virtual void find_atoms(const Topology& /*topology*/) {}
  virtual void derive(const System& /*system*/, const RunParams& /*params*/, const State& /*state*/) {}

  /// Takes the keys that may change during a run.
  virtual void change(Settings& /*settings*/) {}

  /// Adds all that its potential depends on, so that replicas can tell whether theirs differ.
  virtual void add_potential_to(Fingerprint& fingerprint) const = 0;
  /// Adds what its state that the atoms own is about. Replicas must agree in that.
  virtual void add_followed_atoms_to(Fingerprint& /*fingerprint*/) const {}
  virtual bool changes_in_time() const { return false; }
  /// Whether it learns from the path of a run. It then has no meaning in a rerun or a replica exchange.
  virtual bool learns() const { return false; }
  /// The atoms whose positions or velocities it changes. The first of several ranks then owns them.
  virtual std::vector<int> moved_atoms() const { return {}; }
  /// The steps between two calls of ForceTerm::meet; 0 if it needs none.
  virtual int meeting_interval() const { return 0; }

  /// A line for `octomd check`, and its part of the log's list of parameters.
  virtual std::string summary() const = 0;
  virtual std::string log_lines() const = 0;

  virtual std::vector<ModuleTable> tables() const { return {}; }
  /// A row of one of those, from a frame with energies.
  virtual std::vector<ModuleTable::Column> row(std::string_view /*file*/, const Frame& /*frame*/) const { return {}; }

  // One that learns gets frames with Frame::modules for these.

  /// What follows the energies in the log, whose last such entry was of step `since`.
  virtual std::string log_entry(const RunParams& /*params*/, const Frame& /*frame*/, std::int64_t /*since*/) const {
    return {};
  }
  /// The frames of the .edr file at multiples of this have its block.
  virtual int block_interval() const { return 0; }
  virtual ModuleBlock block(const RunParams& /*params*/, const Frame& /*frame*/) const { return {}; }
};

/// The modules that a run has, at most one of each type. A copy has settings of its own.
class ModuleList {
 public:
  ModuleList() = default;
  ModuleList(const ModuleList& other) {
    for (const auto& module : other) modules_.push_back(module->clone());
  }
  ModuleList(ModuleList&&) = default;
  ModuleList& operator=(ModuleList other) noexcept {
    modules_.swap(other.modules_);
    return *this;
  }
  ~ModuleList() = default;

  template <typename Kind>
  void add(Kind settings) {
    modules_.push_back(std::make_unique<Kind>(std::move(settings)));
  }

  /// Null if the run has none.
  template <typename Kind>
  Kind* find() const {
    for (const auto& module : modules_) {
      if (auto* found = dynamic_cast<Kind*>(module.get())) return found;
    }
    return nullptr;
  }

  using Modules = std::vector<std::unique_ptr<ModuleSettings>>;
  Modules::const_iterator begin() const { return modules_.begin(); }
  Modules::const_iterator end() const { return modules_.end(); }

 private:
  Modules modules_;
};

}  // namespace octomd
