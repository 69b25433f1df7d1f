#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <utility>

#include "api/callback_force.h"
#include "api/handles.h"
#include "api/nonbonded_engine.h"
#include "api/session.h"
#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "formats/bonded_table_files.h"
#include "model/atom_labels.h"
#include "model/check.h"
#include "model/perturbation.h"
#include "octomd/octomd.h"
#include "report/whole_molecules.h"

// NOLINTBEGIN(readability-identifier-naming): the types are named by the C header.
struct octomd_simulation {
  octomd::Session session;
  std::atomic<bool> is_busy = false;
  std::vector<std::string> modules;
  std::vector<const char*> module_list;
};

struct octomd_snapshot {
  octomd::State state;
  std::vector<std::size_t> layout;
};

struct octomd_frame {
  const octomd::Frame* borrowed = nullptr;
  octomd::Frame own;
  std::int64_t atoms_on_device = 0;
  mutable std::string energy_names;
  mutable std::vector<double> energy_values;

  const octomd::Frame& get() const { return borrowed != nullptr ? *borrowed : own; }
};

struct octomd_nonbonded {
  octomd::NonbondedEngine engine;
};
// NOLINTEND(readability-identifier-naming)

namespace octomd {
namespace {

template <typename Action>
octomd_status with_session(octomd_simulation* simulation, Action action) noexcept {
  bool is_ours = false;
  const octomd_status status = guarded([&] {
    is_ours = !given(simulation)->is_busy.exchange(true);
    if (!is_ours) throw Error(ErrorKind::usage, "the simulation is busy: a callback may only request a stop");
    action(simulation->session);
  });
  if (is_ours) simulation->is_busy = false;
  return status;
}

template <typename Action>
octomd_status with_driver(octomd_simulation* simulation, Action action) noexcept {
  return with_session(simulation, [&](Session& session) { action(session.driver()); });
}

/// What two inputs must share for a state of one to be a state of the other.
std::vector<std::size_t> state_layout(const Driver& driver) {
  const RunParams& params = driver.params();
  const auto number = [](auto value) { return static_cast<std::size_t>(value); };
  return {number(driver.system().atom_count()),   params.method.index(),
          number(params.thermostat.kind),         params.thermostat.groups.size(),
          number(params.thermostat.chain_length), number(params.barostat.kind)};
}

void change_setting(RunParams& params, const char* key, const char* value) {
  Settings settings;
  settings.add(given(key), given(value));
  take_run_settings(settings, params);
  settings.refuse_the_rest();
}

void require_all_atoms(const System& system, std::int64_t count) {
  if (count == system.atom_count()) return;
  throw Error(ErrorKind::usage, text("the array has {} atoms, but the input has {}", count, system.atom_count()));
}

FrameFields fields_of(int fields) {
  if (fields < 0 || fields >= 2 * OCTOMD_FORCES) throw Error(ErrorKind::usage, text("{} is no set of fields", fields));
  return {.energies = (fields & OCTOMD_ENERGIES) != 0,
          .positions = (fields & OCTOMD_POSITIONS) != 0,
          .velocities = (fields & OCTOMD_VELOCITIES) != 0,
          .forces = (fields & OCTOMD_FORCES) != 0};
}

octomd_frame* new_frame(Driver& driver, int fields, const ModuleNames& modules) {
  FrameFields wanted = fields_of(fields & ~OCTOMD_ON_DEVICE);
  wanted.on_device = (fields & OCTOMD_ON_DEVICE) != 0 && wanted.has_atoms();
  if (wanted.on_device) driver.native_device();
  return new octomd_frame{.own = driver.frame(wanted, modules),
                          .atoms_on_device = wanted.on_device ? driver.system().atom_count() : 0};
}

octomd_status add_force(octomd_simulation* simulation, const int32_t* atoms, int64_t atom_count, octomd_force force,
                        void* user_data, bool is_on_device) {
  return with_driver(simulation, [&](Driver& driver) {
    if (is_on_device) driver.native_device();
    driver.add_force(std::make_unique<CallbackForce>(driver.system(), array_of(atoms, atom_count), given(force),
                                                     user_data, is_on_device));
  });
}

const Observable* energy_at(const octomd_frame* frame, int index) {
  const std::vector<Observable>& energies = frame->get().energies;
  return index >= 0 && index < std::ssize(energies) ? &energies[index] : nullptr;
}

}  // namespace
}  // namespace octomd

using namespace octomd;

const char* octomd_version() { return version(); }
const char* octomd_last_error() { return last_error.c_str(); }

octomd_status octomd_input_read(const char* path, octomd_input** input) {
  return guarded([&] {
    *given(input) = nullptr;
    TprFile file = read_tpr(given(path));
    require_supported(file, path);
    *input = new octomd_input{std::move(file)};
  });
}

octomd_status octomd_input_set(octomd_input* input, const char* key, const char* value) {
  return guarded([&] {
    TprFile& file = given(input)->file;
    if (std::string_view(given(key)) == "tableb") {
      Settings settings;
      settings.add(key, given(value));
      const std::vector<std::string> names = settings.words(key);
      return read_bonded_tables(file.system, std::vector<std::filesystem::path>(names.begin(), names.end()));
    }
    RunParams params = file.params;
    change_setting(params, key, value);
    check_input(file.system, params, file.state);
    file.params = std::move(params);
  });
}

int64_t octomd_input_atom_count(const octomd_input* input) { return input->file.system.atom_count(); }

int64_t octomd_input_last_step(const octomd_input* input) {
  const RunParams& params = input->file.params;
  return params.step_count < 0 ? -1 : params.first_step + params.step_count;
}

octomd_status octomd_input_atoms(const octomd_input* input, octomd_atom* atoms, int64_t atom_count) {
  return guarded([&] {
    const auto& file = given(input)->file;
    require_all_atoms(file.system, atom_count);
    const AtomLabels labels(file.system);
    file.system.for_each_atom([&](const Atom& atom, AtomId id) {
      const AtomLabel label = labels[id];
      given(atoms)[id] = {at_initial_lambda(file.params, LambdaKind::mass, atom.a.mass, atom.b.mass), atom.a.charge,
                          label.name.data(), label.residue_name.data(), label.residue_number};
    });
  });
}

octomd_status octomd_input_make_whole(const octomd_input* input, float* positions, int64_t atom_count,
                                      const double* box) {
  return guarded([&] {
    const auto& file = given(input)->file;
    require_all_atoms(file.system, atom_count);
    if (file.params.open_corner) return;
    if (file.params.periodic_molecules) throw Error(ErrorKind::usage, "periodic molecules cannot be made whole");
    State state{.box = box_of(box), .positions = vectors_of(positions, atom_count)};
    check_state(file.system, file.params, state);
    make_molecules_whole(file.system, state.box, file.params.periodic_z, state.positions);
    std::memcpy(positions, state.positions.data(), std::span(state.positions).size_bytes());
  });
}

void octomd_input_free(octomd_input* input) { delete input; }

octomd_status octomd_simulation_create(const octomd_input* input, const char* const* options,
                                       octomd_simulation** simulation) {
  return guarded([&] {
    *given(simulation) = nullptr;
    *simulation = new octomd_simulation{Session(given(input)->file, settings_of(options))};
  });
}

octomd_status octomd_simulation_run(octomd_simulation* simulation, int64_t steps) {
  return with_session(simulation, [&](Session& session) { session.run(steps); });
}

octomd_status octomd_simulation_rerun(octomd_simulation* simulation, const char* trajectory, const char* name) {
  return with_session(simulation, [&](Session& session) {
    session.rerun(given(trajectory), name != nullptr ? std::optional<std::string>(name) : std::nullopt);
  });
}

octomd_status octomd_run_together(octomd_simulation* const* simulations, int64_t count, int64_t steps,
                                  const char* const* options) {
  std::vector<octomd_simulation*> ours;
  const octomd_status status = guarded([&] {
    std::vector<Session*> sessions;
    for (octomd_simulation* simulation : array_of(simulations, count)) {
      if (given(simulation)->is_busy.exchange(true)) {
        throw Error(ErrorKind::usage, text("simulation {} is busy, or is listed twice", ours.size()));
      }
      sessions.push_back(&ours.emplace_back(simulation)->session);
    }
    Session::run_together(sessions, steps, settings_of(options));
  });
  for (octomd_simulation* simulation : ours) simulation->is_busy = false;
  return status;
}

void octomd_simulation_request_stop(octomd_simulation* simulation) { simulation->session.request_stop(); }
int64_t octomd_simulation_step(const octomd_simulation* simulation) { return simulation->session.step(); }

octomd_status octomd_simulation_every(octomd_simulation* simulation, int64_t interval, int fields,
                                      octomd_observer observer, void* user_data) {
  return with_session(simulation, [&](Session& session) {
    session.every(interval, fields_of(fields), [observe = given(observer), user_data](const Frame& frame) {
      const octomd_frame view{&frame};
      observe(&view, user_data);
    });
  });
}

octomd_status octomd_simulation_add_force(octomd_simulation* simulation, const int32_t* atoms, int64_t atom_count,
                                          octomd_force force, void* user_data) {
  return add_force(simulation, atoms, atom_count, force, user_data, false);
}

octomd_status octomd_simulation_add_device_force(octomd_simulation* simulation, const int32_t* atoms,
                                                 int64_t atom_count, octomd_force force, void* user_data) {
  return add_force(simulation, atoms, atom_count, force, user_data, true);
}

octomd_status octomd_simulation_add_plumed(octomd_simulation* simulation, const char* script, const char* log) {
  return with_driver(simulation, [&](Driver& driver) {
    PlumedScript plumed{.path = given(script)};
    if (log != nullptr) plumed.log = log;
    driver.add_plumed(std::move(plumed));
  });
}

octomd_status octomd_simulation_frame(octomd_simulation* simulation, int fields, octomd_frame** frame) {
  return with_driver(simulation, [&](Driver& driver) {
    *given(frame) = nullptr;
    *frame = new_frame(driver, fields, std::nullopt);
  });
}

octomd_status octomd_simulation_frame_of(octomd_simulation* simulation, int fields, const char* const* modules,
                                         octomd_frame** frame) {
  return with_driver(simulation, [&](Driver& driver) {
    *given(frame) = nullptr;
    std::vector<std::string> names;
    for (const char* const* name = given(modules); *name != nullptr; ++name) names.emplace_back(*name);
    *frame = new_frame(driver, fields, names);
  });
}

octomd_status octomd_simulation_modules(octomd_simulation* simulation, const char* const** names) {
  return with_driver(simulation, [&](Driver& driver) {
    simulation->modules = driver.module_names();
    simulation->module_list.clear();
    for (const std::string& name : simulation->modules) simulation->module_list.push_back(name.c_str());
    simulation->module_list.push_back(nullptr);
    *given(names) = simulation->module_list.data();
  });
}

octomd_status octomd_simulation_device(octomd_simulation* simulation, octomd_device* device) {
  return with_driver(simulation, [&](Driver& driver) {
    const NativeDevice native = driver.native_device();
    *given(device) = {native.dlpack_type, native.index, native.stream};
  });
}

octomd_status octomd_simulation_draw_velocities(octomd_simulation* simulation, double temperature, int64_t seed) {
  return with_driver(simulation,
                     [&](Driver& driver) { driver.draw_velocities(temperature, static_cast<std::uint64_t>(seed)); });
}

octomd_status octomd_simulation_set_positions(octomd_simulation* simulation, const float* positions,
                                              int64_t atom_count) {
  return with_driver(simulation, [&](Driver& driver) { driver.set_positions(vectors_of(positions, atom_count)); });
}

octomd_status octomd_simulation_set_velocities(octomd_simulation* simulation, const float* velocities,
                                               int64_t atom_count) {
  return with_driver(simulation, [&](Driver& driver) { driver.set_velocities(vectors_of(velocities, atom_count)); });
}

octomd_status octomd_simulation_set_box(octomd_simulation* simulation, const double* box) {
  return with_driver(simulation, [&](Driver& driver) {
    driver.change_state([&](State& state) {
      state.box = box_of(box);
      state.coupling.box_shape = {};
    });
  });
}

octomd_status octomd_simulation_set_step(octomd_simulation* simulation, int64_t step) {
  return with_driver(simulation, [&](Driver& driver) {
    if (step < 0 || step > endless_steps) throw Error(ErrorKind::usage, text("there is no step {}", step));
    driver.change_state([&](State& state) { state.step = step; });
  });
}

octomd_status octomd_simulation_set_time(octomd_simulation* simulation, double time) {
  return with_driver(simulation, [&](Driver& driver) {
    if (!std::isfinite(time)) throw Error(ErrorKind::usage, "the time is not finite");
    driver.change_params([&](RunParams& params) { params.start_time += time - params.time_at(driver.step()); });
  });
}

octomd_status octomd_simulation_set(octomd_simulation* simulation, const char* key, const char* value) {
  return with_driver(simulation, [&](Driver& driver) {
    driver.change_params([&](RunParams& params) { change_setting(params, key, value); });
  });
}

octomd_status octomd_simulation_snapshot(octomd_simulation* simulation, octomd_snapshot** snapshot) {
  return with_driver(simulation, [&](Driver& driver) {
    *given(snapshot) = nullptr;
    *snapshot = new octomd_snapshot{driver.state(), state_layout(driver)};
  });
}

octomd_status octomd_simulation_restore(octomd_simulation* simulation, const octomd_snapshot* snapshot) {
  return with_driver(simulation, [&](Driver& driver) {
    if (given(snapshot)->layout != state_layout(driver)) {
      throw Error(ErrorKind::usage, "the snapshot is of other atoms, or of another integrator or coupling");
    }
    driver.change_state([&](State& state) { state = snapshot->state; });
  });
}

void octomd_snapshot_free(octomd_snapshot* snapshot) { delete snapshot; }

octomd_status octomd_simulation_save_checkpoint(octomd_simulation* simulation, const char* path) {
  return with_driver(simulation, [&](Driver& driver) { driver.save_checkpoint(given(path)); });
}

octomd_status octomd_simulation_load_checkpoint(octomd_simulation* simulation, const char* path) {
  return with_driver(simulation, [&](Driver& driver) { driver.load_checkpoint(given(path)); });
}

octomd_status octomd_simulation_write_files(octomd_simulation* simulation, const char* name) {
  return octomd_simulation_write_files_with(simulation, name, nullptr);
}

octomd_status octomd_simulation_write_files_with(octomd_simulation* simulation, const char* name,
                                                 const char* const* options) {
  return with_session(simulation, [&](Session& session) { session.write_files(given(name), settings_of(options)); });
}

octomd_status octomd_simulation_finish_files(octomd_simulation* simulation) {
  return with_driver(simulation, [](Driver& driver) { driver.finish_files(true); });
}

void octomd_simulation_free(octomd_simulation* simulation) { delete simulation; }

int64_t octomd_frame_step(const octomd_frame* frame) { return frame->get().place.step; }
double octomd_frame_time(const octomd_frame* frame) { return frame->get().time; }
const double* octomd_frame_box(const octomd_frame* frame) { return &frame->get().box[0].x; }

int64_t octomd_frame_atom_count(const octomd_frame* frame) {
  const Frame& data = frame->get();
  return std::max(
      {std::ssize(data.positions), std::ssize(data.velocities), std::ssize(data.forces), frame->atoms_on_device});
}

const float* octomd_frame_vectors(const octomd_frame* frame, int field) {
  const Frame& data = frame->get();
  const auto start = [&](const std::vector<Vec3f>& vectors, int part) {
    const Vec3f* first = data.on_device ? data.on_device.get() + part * frame->atoms_on_device : vectors.data();
    return data.on_device || !vectors.empty() ? reinterpret_cast<const float*>(first) : nullptr;
  };
  if (field == OCTOMD_POSITIONS) return start(data.positions, 0);
  if (field == OCTOMD_VELOCITIES) return start(data.velocities, 1);
  return field == OCTOMD_FORCES ? start(data.forces, 2) : nullptr;
}

const char* octomd_frame_energy_name(const octomd_frame* frame, int index) {
  const Observable* entry = energy_at(frame, index);
  return entry != nullptr ? entry->name.c_str() : nullptr;
}

double octomd_frame_energy(const octomd_frame* frame, int index) {
  const Observable* entry = energy_at(frame, index);
  return entry != nullptr ? entry->value : std::nan("");
}

int octomd_frame_energies(const octomd_frame* frame, const char** names, const double** values) {
  const std::vector<Observable>& energies = frame->get().energies;
  for (const Observable& entry : std::span(energies).subspan(frame->energy_values.size())) {
    frame->energy_names.append(frame->energy_values.empty() ? "" : "\n").append(entry.name);
    frame->energy_values.push_back(entry.value);
  }
  *names = frame->energy_names.c_str();
  *values = frame->energy_values.data();
  return static_cast<int>(energies.size());
}

void octomd_frame_free(octomd_frame* frame) { delete frame; }

octomd_status octomd_nonbonded_create(int64_t atom_count, const double* charges, const int32_t* lj_types,
                                      int32_t lj_type_count, const double* c6, const double* c12,
                                      int64_t exclusion_count, const int32_t* exclusions, const double* box,
                                      const char* const* options, octomd_nonbonded** nonbonded) {
  return guarded([&] {
    *given(nonbonded) = nullptr;
    const NonbondedAtoms atoms{.charges = array_of(charges, atom_count),
                               .lj_types = array_of(lj_types, atom_count),
                               .lj_type_count = lj_type_count,
                               .c6 = array_of(c6, lj_type_count, lj_type_count),
                               .c12 = array_of(c12, lj_type_count, lj_type_count),
                               .exclusions = array_of(exclusions, exclusion_count, 2)};
    *nonbonded = new octomd_nonbonded{NonbondedEngine(atoms, box_of(box), settings_of(options))};
  });
}

octomd_status octomd_nonbonded_compute(octomd_nonbonded* nonbonded, const float* positions, int64_t atom_count,
                                       const double* box, octomd_frame** frame) {
  return guarded([&] {
    *given(frame) = nullptr;
    *frame = new octomd_frame{.own = given(nonbonded)->engine.compute(vectors_of(positions, atom_count), box_of(box))};
  });
}

void octomd_nonbonded_free(octomd_nonbonded* nonbonded) { delete nonbonded; }
