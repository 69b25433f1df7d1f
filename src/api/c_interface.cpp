#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "api/handles.h"
#include "api/nonbonded_engine.h"
#include "api/session.h"
#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "model/check.h"
#include "octomd/octomd.h"

// NOLINTBEGIN(readability-identifier-naming): the types are named by the C header.
struct octomd_simulation {
  octomd::Session session;
  std::atomic<bool> is_busy = false;
};

struct octomd_frame {
  const octomd::Frame* borrowed = nullptr;
  octomd::Frame own;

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

FrameFields fields_of(int fields) {
  if (fields < 0 || fields >= 2 * OCTOMD_FORCES) throw Error(ErrorKind::usage, text("{} is no set of fields", fields));
  return {.energies = (fields & OCTOMD_ENERGIES) != 0,
          .positions = (fields & OCTOMD_POSITIONS) != 0,
          .velocities = (fields & OCTOMD_VELOCITIES) != 0,
          .forces = (fields & OCTOMD_FORCES) != 0};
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
    RunParams params = file.params;
    Settings settings;
    settings.add(given(key), given(value));
    take_run_settings(settings, params);
    settings.refuse_the_rest();
    check_input(file.system, params, file.state);
    file.params = std::move(params);
  });
}

int64_t octomd_input_atom_count(const octomd_input* input) { return input->file.system.atom_count(); }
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
  return with_session(simulation, [&](Session& session) {
    session.add_force(CallbackForce(array_of(atoms, atom_count), given(force), user_data));
  });
}

octomd_status octomd_simulation_frame(octomd_simulation* simulation, int fields, octomd_frame** frame) {
  return with_session(simulation, [&](Session& session) {
    *given(frame) = nullptr;
    *frame = new octomd_frame{.own = session.frame(fields_of(fields))};
  });
}

octomd_status octomd_simulation_set_positions(octomd_simulation* simulation, const float* positions,
                                              int64_t atom_count) {
  return with_session(simulation, [&](Session& session) {
    session.change_state([&](State& state) {
      state.positions = vectors_of(positions, atom_count);
      state.pull_centres.clear();
    });
  });
}

octomd_status octomd_simulation_set_velocities(octomd_simulation* simulation, const float* velocities,
                                               int64_t atom_count) {
  return with_session(simulation, [&](Session& session) {
    session.change_state([&](State& state) {
      state.velocities = vectors_of(velocities, atom_count);
      if (state.velocities.empty()) throw Error(ErrorKind::input, "not every atom has a velocity");
      state.coupling.half_step_kinetic.clear();
    });
  });
}

octomd_status octomd_simulation_set_box(octomd_simulation* simulation, const double* box) {
  return with_session(simulation, [&](Session& session) {
    session.change_state([&](State& state) {
      state.box = box_of(box);
      state.coupling.box_shape = {};
    });
  });
}

octomd_status octomd_simulation_save_checkpoint(octomd_simulation* simulation, const char* path) {
  return with_session(simulation, [&](Session& session) { session.save_checkpoint(given(path)); });
}

octomd_status octomd_simulation_load_checkpoint(octomd_simulation* simulation, const char* path) {
  return with_session(simulation, [&](Session& session) { session.load_checkpoint(given(path)); });
}

octomd_status octomd_simulation_write_files(octomd_simulation* simulation, const char* name) {
  return with_session(simulation, [&](Session& session) { session.write_files(given(name)); });
}

octomd_status octomd_simulation_finish_files(octomd_simulation* simulation) {
  return with_session(simulation, [](Session& session) { session.finish_files(); });
}

void octomd_simulation_free(octomd_simulation* simulation) { delete simulation; }

int64_t octomd_frame_step(const octomd_frame* frame) { return frame->get().place.step; }
double octomd_frame_time(const octomd_frame* frame) { return frame->get().time; }
const double* octomd_frame_box(const octomd_frame* frame) { return &frame->get().box[0].x; }

int64_t octomd_frame_atom_count(const octomd_frame* frame) {
  const Frame& data = frame->get();
  return std::max({std::ssize(data.positions), std::ssize(data.velocities), std::ssize(data.forces)});
}

const float* octomd_frame_vectors(const octomd_frame* frame, int field) {
  const auto start = [](const std::vector<Vec3f>& vectors) { return vectors.empty() ? nullptr : &vectors[0].x; };
  if (field == OCTOMD_POSITIONS) return start(frame->get().positions);
  if (field == OCTOMD_VELOCITIES) return start(frame->get().velocities);
  return field == OCTOMD_FORCES ? start(frame->get().forces) : nullptr;
}

const char* octomd_frame_energy_name(const octomd_frame* frame, int index) {
  const Observable* entry = energy_at(frame, index);
  return entry != nullptr ? entry->name.c_str() : nullptr;
}

double octomd_frame_energy(const octomd_frame* frame, int index) {
  const Observable* entry = energy_at(frame, index);
  return entry != nullptr ? entry->value : std::nan("");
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
