// The C++20 interface of octomd: owning wrappers that throw octomd::Error. octomd.h documents each call.
#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "octomd/octomd.h"

namespace octomd {
inline namespace v1 {

using Vector = std::array<float, 3>;
using Box = std::array<double, 9>;
using Options = std::map<std::string, std::string>;

inline constexpr int energies = OCTOMD_ENERGIES, positions = OCTOMD_POSITIONS, velocities = OCTOMD_VELOCITIES,
                     forces = OCTOMD_FORCES;

class Error : public std::runtime_error {
 public:
  Error(octomd_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  octomd_status status() const { return status_; }

 private:
  octomd_status status_;
};

namespace detail {

inline void check(octomd_status status) {
  if (status != OCTOMD_OK) throw Error(status, octomd_last_error());
}

template <typename T>
using Handle = std::unique_ptr<T, void (*)(T*)>;

/// Calls a C function whose last parameter receives a new object.
template <typename T, typename Create, typename... Args>
Handle<T> make(void (*free)(T*), Create create, Args... arguments) {
  T* made = nullptr;
  check(create(arguments..., &made));
  return {made, free};
}

inline std::vector<const char*> flatten(const Options& options) {
  std::vector<const char*> words;
  for (const auto& [key, value] : options) words.insert(words.end(), {key.c_str(), value.c_str()});
  words.push_back(nullptr);
  return words;
}

inline const float* floats(std::span<const Vector> vectors) { return reinterpret_cast<const float*>(vectors.data()); }

/// Null for an empty array, which stands for a default.
template <typename T>
const T* data_of(const std::vector<T>& values, std::size_t size, const std::string& name) {
  if (values.empty()) return nullptr;
  if (values.size() == size) return values.data();
  throw Error(OCTOMD_ERROR_USAGE,
              name + " has " + std::to_string(values.size()) + " values, but needs " + std::to_string(size));
}

}  // namespace detail

/// A copy of a frame. A field that was not asked for may be empty.
struct Frame {
  explicit Frame(const octomd_frame* frame) : step(octomd_frame_step(frame)), time(octomd_frame_time(frame)) {
    for (std::size_t k = 0; k < box.size(); ++k) box[k] = octomd_frame_box(frame)[k];
    for (int k = 0; const char* name = octomd_frame_energy_name(frame, k); ++k) {
      energies[name] = octomd_frame_energy(frame, k);
    }
    const auto vectors = [&](int field) {
      const auto* first = reinterpret_cast<const Vector*>(octomd_frame_vectors(frame, field));
      return std::vector<Vector>(first, first == nullptr ? first : first + octomd_frame_atom_count(frame));
    };
    positions = vectors(OCTOMD_POSITIONS);
    velocities = vectors(OCTOMD_VELOCITIES);
    forces = vectors(OCTOMD_FORCES);
  }

  std::int64_t step;
  double time;
  Box box{};
  std::map<std::string, double> energies;
  std::vector<Vector> positions, velocities, forces;
};

/// One step of a force that the caller computes, as octomd_force_call.
struct ForceCall {
  std::int64_t step;
  std::span<const double, 9> box;
  std::span<const Vector> positions;
  std::span<Vector> forces;
  double& energy;
  std::span<double, 9> virial;
};

/// Empty charges or types are zeros.
struct Particles {
  std::vector<double> masses, charges{};
  std::vector<std::int32_t> lj_types{};
};

/// V = c12 / r^12 - c6 / r^6. The tables have an entry for each pair of types.
struct LennardJonesTable {
  std::int32_t type_count = 0;
  std::vector<double> c6{}, c12{};
};

class System {
 public:
  explicit System(const Particles& particles, const LennardJonesTable& table = {})
      : handle_(detail::make(octomd_system_free, octomd_system_create, std::ssize(particles.masses),
                             particles.masses.data(), charges(particles), types(particles), table.type_count,
                             detail::data_of(table.c6, square(table.type_count), "c6"),
                             detail::data_of(table.c12, square(table.type_count), "c12"))) {}

  void set_state_b(const Particles& particles) {
    detail::check(octomd_system_set_state_b(handle_.get(), std::ssize(particles.masses), particles.masses.data(),
                                            charges(particles), types(particles)));
  }
  void set_names(const std::vector<std::string>& names, const std::vector<std::string>& residue_names,
                 const std::vector<std::int32_t>& residue_numbers) {
    detail::check(octomd_system_set_names(handle_.get(), std::ssize(names), pointers(names).data(),
                                          detail::data_of(pointers(residue_names), names.size(), "residue_names"),
                                          detail::data_of(residue_numbers, names.size(), "residue_numbers")));
  }
  /// Adds one interaction, constraint or virtual site.
  void add(const std::string& kind, const std::vector<std::int32_t>& atoms,
           const std::vector<double>& parameters = {}) {
    detail::check(octomd_system_add(handle_.get(), kind.c_str(), 1, atoms.data(),
                                    static_cast<std::int32_t>(atoms.size()), parameters.data(),
                                    static_cast<std::int32_t>(parameters.size())));
  }
  void exclude(std::int32_t first, std::int32_t second) {
    detail::check(octomd_system_exclude(handle_.get(), 1, std::array{first, second}.data()));
  }
  std::int32_t add_cmap(std::int32_t size, const std::vector<double>& values) {
    std::int32_t map = 0;
    detail::check(octomd_system_add_cmap(handle_.get(), size, detail::data_of(values, square(size), "the map"), &map));
    return map;
  }
  void add_formula(const octomd_formula& formula, std::span<const std::int32_t> atoms, std::int32_t atoms_each) {
    const std::int64_t count = atoms_each > 0 ? std::ssize(atoms) / atoms_each : 0;
    detail::check(octomd_system_add_formula(handle_.get(), &formula, count, atoms.data(), atoms_each));
  }
  /// `exclusions` has two atoms for each.
  void add_pair_formula(const octomd_formula& formula, double cutoff, std::span<const std::int32_t> first,
                        std::span<const std::int32_t> second, std::span<const std::int32_t> exclusions = {}) {
    detail::check(octomd_system_add_pair_formula(handle_.get(), &formula, cutoff, std::ssize(first), first.data(),
                                                 std::ssize(second), second.data(), std::ssize(exclusions) / 2,
                                                 exclusions.data()));
  }
  void add_group(const std::string& name, const std::vector<std::int32_t>& atoms) {
    detail::check(octomd_system_add_group(handle_.get(), name.c_str(), atoms.data(), std::ssize(atoms)));
  }

 private:
  friend class Input;

  static std::size_t square(std::int32_t side) { return static_cast<std::size_t>(side) * side; }
  static const double* charges(const Particles& p) { return detail::data_of(p.charges, p.masses.size(), "charges"); }
  static const std::int32_t* types(const Particles& p) {
    return detail::data_of(p.lj_types, p.masses.size(), "lj_types");
  }
  static std::vector<const char*> pointers(const std::vector<std::string>& words) {
    std::vector<const char*> result;
    result.reserve(words.size());
    for (const std::string& word : words) result.push_back(word.c_str());
    return result;
  }

  detail::Handle<octomd_system> handle_;
};

/// Where a run starts. With no box, the boundaries are open.
struct Configuration {
  std::vector<Vector> positions, velocities{};
  std::optional<Box> box{};
};

struct AtomInfo {
  double mass, charge;
  std::string name, residue_name;
  std::int32_t residue_number;
};

class Input {
 public:
  /// The settings are those of an .mdp file.
  Input(const System& system, const Configuration& start, const Options& settings = {})
      : handle_(detail::make(
            octomd_input_free, octomd_input_create, system.handle_.get(), detail::floats(start.positions),
            reinterpret_cast<const float*>(detail::data_of(start.velocities, start.positions.size(), "velocities")),
            std::ssize(start.positions), start.box ? start.box->data() : nullptr, detail::flatten(settings).data())) {}
  explicit Input(const std::string& path) : handle_(detail::make(octomd_input_free, octomd_input_read, path.c_str())) {}

  void set(const std::string& key, const std::string& value) {
    detail::check(octomd_input_set(handle_.get(), key.c_str(), value.c_str()));
  }
  std::int64_t atom_count() const { return octomd_input_atom_count(handle_.get()); }
  std::int64_t last_step() const { return octomd_input_last_step(handle_.get()); }

  std::vector<AtomInfo> atoms() const {
    std::vector<octomd_atom> raw(static_cast<std::size_t>(atom_count()));
    detail::check(octomd_input_atoms(handle_.get(), raw.data(), atom_count()));
    std::vector<AtomInfo> all;
    all.reserve(raw.size());
    for (const octomd_atom& a : raw) all.push_back({a.mass, a.charge, a.name, a.residue_name, a.residue_number});
    return all;
  }
  std::vector<Vector> make_whole(std::vector<Vector> values, const Box& box) const {
    detail::check(octomd_input_make_whole(handle_.get(), reinterpret_cast<float*>(values.data()), std::ssize(values),
                                          box.data()));
    return values;
  }

 private:
  friend class Simulation;
  detail::Handle<octomd_input> handle_;
};

/// Its copies share one state, which never changes.
class Snapshot {
 private:
  friend class Simulation;
  explicit Snapshot(octomd_snapshot* made) : handle_(made, octomd_snapshot_free) {}
  std::shared_ptr<const octomd_snapshot> handle_;
};

class Simulation {
 public:
  explicit Simulation(const Input& input, const Options& options = {})
      : handle_(detail::make(octomd_simulation_free, octomd_simulation_create, input.handle_.get(),
                             detail::flatten(options).data())) {}

  /// The exception of an observer or a force stops the run, and is thrown from here.
  void run(std::int64_t steps) { check(octomd_simulation_run(get(), steps)); }
  void rerun(const std::string& trajectory) { check(octomd_simulation_rerun(get(), trajectory.c_str(), nullptr)); }
  void rerun(const std::string& trajectory, const std::string& name) {
    check(octomd_simulation_rerun(get(), trajectory.c_str(), name.c_str()));
  }
  friend void run_together(std::span<Simulation> simulations, std::int64_t steps, const Options& options);
  void request_stop() { octomd_simulation_request_stop(get()); }
  std::int64_t step() const { return octomd_simulation_step(get()); }

  void every(std::int64_t interval, int fields, std::function<void(const Frame&)> observe) {
    observers_.push_back(std::make_unique<Observer>(Observer{get(), std::move(observe), nullptr}));
    detail::check(octomd_simulation_every(get(), interval, fields, Observer::call, observers_.back().get()));
  }
  void add_force(std::span<const std::int32_t> atoms, std::function<void(const ForceCall&)> compute) {
    forces_.push_back(std::make_unique<Force>(Force{atoms.size(), std::move(compute), nullptr}));
    check(octomd_simulation_add_force(get(), atoms.data(), std::ssize(atoms), Force::call, forces_.back().get()));
  }
  void add_plumed(const std::string& script, const std::string& log = "PLUMED.OUT") {
    detail::check(octomd_simulation_add_plumed(get(), script.c_str(), log.c_str()));
  }
  Frame frame(int fields = positions | velocities) {
    octomd_frame* made = nullptr;
    check(octomd_simulation_frame(get(), fields, &made));
    return Frame(detail::Handle<octomd_frame>(made, octomd_frame_free).get());
  }
  /// With only the forces and potential energies of some of modules().
  Frame frame(int fields, const std::vector<std::string>& modules) {
    std::vector<const char*> names(modules.size() + 1);
    for (std::size_t k = 0; k < modules.size(); ++k) names[k] = modules[k].c_str();
    octomd_frame* made = nullptr;
    check(octomd_simulation_frame_of(get(), fields, names.data(), &made));
    return Frame(detail::Handle<octomd_frame>(made, octomd_frame_free).get());
  }
  std::vector<std::string> modules() {
    const char* const* name = nullptr;
    check(octomd_simulation_modules(get(), &name));
    std::vector<std::string> names;
    for (; *name != nullptr; ++name) names.emplace_back(*name);
    return names;
  }

  void draw_velocities(double temperature, std::int64_t seed) {
    check(octomd_simulation_draw_velocities(get(), temperature, seed));
  }
  void set_positions(std::span<const Vector> values) {
    detail::check(octomd_simulation_set_positions(get(), detail::floats(values), std::ssize(values)));
  }
  void set_velocities(std::span<const Vector> values) {
    detail::check(octomd_simulation_set_velocities(get(), detail::floats(values), std::ssize(values)));
  }
  void set_box(const Box& box) { detail::check(octomd_simulation_set_box(get(), box.data())); }
  void set_step(std::int64_t step) { detail::check(octomd_simulation_set_step(get(), step)); }
  void set_time(double time) { detail::check(octomd_simulation_set_time(get(), time)); }
  void set(const std::string& key, const std::string& value) {
    detail::check(octomd_simulation_set(get(), key.c_str(), value.c_str()));
  }

  Snapshot snapshot() {
    octomd_snapshot* made = nullptr;
    check(octomd_simulation_snapshot(get(), &made));
    return Snapshot(made);
  }
  void restore(const Snapshot& snapshot) { detail::check(octomd_simulation_restore(get(), snapshot.handle_.get())); }
  void save_checkpoint(const std::string& path) {
    detail::check(octomd_simulation_save_checkpoint(get(), path.c_str()));
  }
  void load_checkpoint(const std::string& path) {
    detail::check(octomd_simulation_load_checkpoint(get(), path.c_str()));
  }
  void write_files(const std::string& name, const Options& options = {}) {
    check(octomd_simulation_write_files_with(get(), name.c_str(), detail::flatten(options).data()));
  }
  void finish_files() { check(octomd_simulation_finish_files(get())); }

  /// For the calls of octomd.h that work in the device's memory.
  octomd_simulation* get() const { return handle_.get(); }

 private:
  struct Observer {
    static void call(const octomd_frame* frame, void* user_data) noexcept {
      Observer& self = *static_cast<Observer*>(user_data);
      try {
        if (!self.failure) self.observe(Frame(frame));
      } catch (...) {
        self.failure = std::current_exception();
        octomd_simulation_request_stop(self.simulation);
      }
    }

    octomd_simulation* simulation;
    std::function<void(const Frame&)> observe;
    std::exception_ptr failure;
  };

  struct Force {
    static int call(octomd_force_call* raw, void* user_data) noexcept {
      Force& self = *static_cast<Force*>(user_data);
      try {
        self.compute({raw->step,
                      std::span<const double, 9>(raw->box, 9),
                      {reinterpret_cast<const Vector*>(raw->positions), self.atom_count},
                      {reinterpret_cast<Vector*>(raw->forces), self.atom_count},
                      raw->energy,
                      raw->virial});
        return 0;
      } catch (...) {
        self.failure = std::current_exception();
        return 1;
      }
    }

    std::size_t atom_count;
    std::function<void(const ForceCall&)> compute;
    std::exception_ptr failure;
  };

  /// For a call that may have run callbacks.
  void check(octomd_status status) {
    if (const std::exception_ptr failure = take_failure()) std::rethrow_exception(failure);
    detail::check(status);
  }

  std::exception_ptr take_failure() {
    std::exception_ptr failure;
    const auto take = [&](const auto& callbacks) {
      for (const auto& callback : callbacks) {
        if (callback->failure) failure = std::exchange(callback->failure, nullptr);
      }
    };
    take(observers_);
    take(forces_);
    return failure;
  }

  std::vector<std::unique_ptr<Force>> forces_;
  std::vector<std::unique_ptr<Observer>> observers_;
  detail::Handle<octomd_simulation> handle_;
};

inline void run_together(std::span<Simulation> simulations, std::int64_t steps, const Options& options = {}) {
  std::vector<octomd_simulation*> handles;
  for (const Simulation& simulation : simulations) handles.push_back(simulation.get());
  const octomd_status status =
      octomd_run_together(handles.data(), std::ssize(handles), steps, detail::flatten(options).data());
  std::exception_ptr failure;
  for (Simulation& simulation : simulations) {
    if (const std::exception_ptr own = simulation.take_failure()) failure = own;
  }
  if (failure) std::rethrow_exception(failure);
  detail::check(status);
}

}  // namespace v1
}  // namespace octomd
