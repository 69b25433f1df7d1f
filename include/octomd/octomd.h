// The C interface of octomd, and its only binary one. Units are nm, ps, kJ/mol, K, bar and e.
//
// The library never exits, prints or installs a signal handler. Objects share no state; use each from one thread at
// a time. A function that can fail returns a status, and leaves a message for octomd_last_error.
// Vectors are three values for each atom, in input order. A box is its three vectors, one after the other.
// `options` is null, or keys and values in turn and then a null: {"backend", "cpu", "nt", "4", NULL}.
#ifndef OCTOMD_OCTOMD_H
#define OCTOMD_OCTOMD_H

// NOLINTBEGIN: this is C.
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
  OCTOMD_OK = 0,
  OCTOMD_ERROR_USAGE = 1,        ///< A wrong argument, key or order of calls.
  OCTOMD_ERROR_INPUT = 2,        ///< A missing, damaged or inconsistent file or value.
  OCTOMD_ERROR_UNSUPPORTED = 3,  ///< Valid input that asks for something octomd does not do.
  OCTOMD_ERROR_IO = 4,           ///< An output could not be written.
  OCTOMD_ERROR_DEVICE = 5,       ///< No usable device, or too little memory on it.
  OCTOMD_ERROR_UNSTABLE = 6,     ///< The simulation blew up.
  OCTOMD_ERROR_OTHER = 7,
} octomd_status;

/// The fields of a frame, to be joined with |.
enum { OCTOMD_ENERGIES = 1, OCTOMD_POSITIONS = 2, OCTOMD_VELOCITIES = 4, OCTOMD_FORCES = 8 };
/// With this in octomd_simulation_frame's fields, the vectors stay in the memory of octomd_simulation_device. Such a
/// frame must be freed before its simulation.
enum { OCTOMD_ON_DEVICE = 16 };

typedef struct octomd_system octomd_system;
typedef struct octomd_input octomd_input;
typedef struct octomd_simulation octomd_simulation;
typedef struct octomd_snapshot octomd_snapshot;
typedef struct octomd_frame octomd_frame;
typedef struct octomd_nonbonded octomd_nonbonded;

const char* octomd_version(void);
/// The message of this thread's latest failure.
const char* octomd_last_error(void);

// A system that is built in code: what a topology and an index file would say. Atoms are counted from 0. A call that
// fails leaves the system as it was. docs/systems.md lists the kinds of interaction.

/// `lj_types` index the square tables `c6` and `c12`. Null charges or types are zeros, and with no types there is no
/// Lennard-Jones interaction. A virtual site has mass 0.
octomd_status octomd_system_create(int64_t atom_count, const double* masses, const double* charges,
                                   const int32_t* lj_types, int32_t lj_type_count, const double* c6, const double* c12,
                                   octomd_system** system);
/// The atoms at lambda = 1, for `free-energy`.
octomd_status octomd_system_set_state_b(octomd_system* system, int64_t atom_count, const double* masses,
                                        const double* charges, const int32_t* lj_types);
/// Each array has an entry for each atom. A residue ends where its name or its number changes.
octomd_status octomd_system_set_names(octomd_system* system, int64_t atom_count, const char* const* names,
                                      const char* const* residue_names, const int32_t* residue_numbers);
/// Adds `count` interactions, constraints or virtual sites of one kind, such as "bond". The arrays have a row for each.
/// A row of parameters may go on with those of state B.
octomd_status octomd_system_add(octomd_system* system, const char* kind, int64_t count, const int32_t* atoms,
                                int32_t atoms_each, const double* parameters, int32_t parameters_each);
/// Pairs of atoms with no non-bonded interaction, besides those that follow from `nrexcl`.
octomd_status octomd_system_exclude(octomd_system* system, int64_t count, const int32_t* pairs);
/// The energies are at phi and psi = -180, -180 + 360 / size and so on, with psi running fastest. `map` receives the
/// parameter by which a "cmap" names them.
octomd_status octomd_system_add_cmap(octomd_system* system, int32_t size, const double* energies, int32_t* map);
/// A group that settings such as `tc-grps` can name. "System" is there already.
octomd_status octomd_system_add_group(octomd_system* system, const char* name, const int32_t* atoms,
                                      int64_t atom_count);

/// A step of a formula. docs/systems.md lists the operations.
typedef struct {
  const char* operation;
  int32_t operands[3];  ///< Earlier nodes.
  double value;         ///< Of a "constant", or the index of an "input", a "parameter" or a "global".
} octomd_node;

/// A potential as arithmetic, which octomd differentiates. The value of the last node is the energy.
typedef struct {
  const octomd_node* nodes;
  int32_t node_count;
  const double* table;  ///< For "lookup".
  int64_t table_size;
  const double* parameters;
  int32_t parameters_each;
} octomd_formula;

/// Adds `count` terms, each with a row of atoms and of parameters. The inputs are x, y and z of each atom in turn.
octomd_status octomd_system_add_formula(octomd_system* system, const octomd_formula* formula, int64_t count,
                                        const int32_t* atoms, int32_t atoms_each);
/// Adds a term for each pair with an atom from both lists, unless it is among these `exclusions`. The input is the
/// distance. Each atom of the system has a row of parameters, and the second atom's follow the first's. A cut-off of 0
/// is none.
octomd_status octomd_system_add_pair_formula(octomd_system* system, const octomd_formula* formula, double cutoff,
                                             int64_t first_count, const int32_t* first_atoms, int64_t second_count,
                                             const int32_t* second_atoms, int64_t exclusion_count,
                                             const int32_t* exclusions);
void octomd_system_free(octomd_system* system);

// A run input: a system, its settings and its first state.

/// Reads a file from `gmx grompp`.
octomd_status octomd_input_read(const char* path, octomd_input** input);
/// Does what grompp does, with the options of an .mdp file. `velocities` may be null, and so may `box`, which leaves
/// the boundaries open.
octomd_status octomd_input_create(const octomd_system* system, const float* positions, const float* velocities,
                                  int64_t atom_count, const double* box, const char* const* options,
                                  octomd_input** input);
/// Changes a setting, named and written as in an .mdp file. On failure the input stays as it was.
octomd_status octomd_input_set(octomd_input* input, const char* key, const char* value);
int64_t octomd_input_atom_count(const octomd_input* input);
/// The step at which `nsteps` ends a run of the command; -1 for none.
int64_t octomd_input_last_step(const octomd_input* input);

/// The names stay valid as long as the input. With free energy, the mass is that at the first lambda, and the charge
/// that of state A.
typedef struct {
  double mass, charge;
  const char *name, *residue_name;
  int32_t residue_number;  ///< As in a .gro file, but not wrapped.
} octomd_atom;

octomd_status octomd_input_atoms(const octomd_input* input, octomd_atom* atoms, int64_t atom_count);
/// Moves atoms by box vectors until each molecule is in one piece.
octomd_status octomd_input_make_whole(const octomd_input* input, float* positions, int64_t atom_count,
                                      const double* box);
void octomd_input_free(octomd_input* input);

// A simulation, which takes a copy of its input.

/// The frame is valid during the call, which may come from another thread and may call no function of the simulation
/// but octomd_simulation_request_stop.
typedef void (*octomd_observer)(const octomd_frame* frame, void* user_data);

/// One step of a force that the caller computes. The last three fields come as zeros, and are the caller's to fill.
typedef struct {
  int64_t step;
  const double* box;
  const float* positions;  ///< Of the force's atoms, in the order of their list. Each is in any periodic image.
  float* forces;
  double energy;
  double virial[9];  ///< -1/2 sum of r (x) F, row by row. Without it, the pressure lacks this force.
} octomd_force_call;

/// It is called once for each step, on the thread that calls the simulation, and is as limited as an observer. If it
/// returns anything but 0, that call fails, and the simulation stands before the step.
typedef int (*octomd_force)(octomd_force_call* call, void* user_data);

octomd_status octomd_simulation_create(const octomd_input* input, const char* const* options,
                                       octomd_simulation** simulation);
/// Takes `steps` steps, and returns when the observers have seen them. It takes fewer if a minimisation has converged,
/// or PLUMED has ended the run.
octomd_status octomd_simulation_run(octomd_simulation* simulation, int64_t steps);
/// Evaluates the frames of a trajectory for the observers. With a name, it writes what `mdrun -deffnm name -rerun`
/// does. The simulation's state stays as it is.
octomd_status octomd_simulation_rerun(octomd_simulation* simulation, const char* trajectory, const char* name);
/// Runs the simulations at once, each on a thread of its own. The options are mdrun's replex, nex and reseed.
octomd_status octomd_run_together(octomd_simulation* const* simulations, int64_t count, int64_t steps,
                                  const char* const* options);
/// Makes the present or the next run return early. It may be called from any thread, and from a signal handler.
void octomd_simulation_request_stop(octomd_simulation* simulation);
/// The next step to be taken.
int64_t octomd_simulation_step(const octomd_simulation* simulation);
/// Has `observer` called for each step that is a multiple of `interval`.
octomd_status octomd_simulation_every(octomd_simulation* simulation, int64_t interval, int fields,
                                      octomd_observer observer, void* user_data);
/// Adds a force on `atoms`, which are counted from 0. Its energy is "External", a part of "Potential".
octomd_status octomd_simulation_add_force(octomd_simulation* simulation, const int32_t* atoms, int64_t atom_count,
                                          octomd_force force, void* user_data);
/// The same for a force that works in the memory of octomd_simulation_device. It gets `positions` there, and points
/// `forces` at an array of its own there. That is read in the order of the device's stream, before the next call.
octomd_status octomd_simulation_add_device_force(octomd_simulation* simulation, const int32_t* atoms,
                                                 int64_t atom_count, octomd_force force, void* user_data);
/// Adds a script for the PLUMED that PLUMED_KERNEL names. Its log is PLUMED.OUT if `log` is null. PLUMED starts when
/// the first files, steps or frames are asked for, and continues its files if a checkpoint has been read by then.
octomd_status octomd_simulation_add_plumed(octomd_simulation* simulation, const char* script, const char* log);
/// The frame of the next step, which the caller frees.
octomd_status octomd_simulation_frame(octomd_simulation* simulation, int fields, octomd_frame** frame);
/// The same with only the forces and potential energies of these modules. The list ends with a null.
octomd_status octomd_simulation_frame_of(octomd_simulation* simulation, int fields, const char* const* modules,
                                         octomd_frame** frame);
/// The names of the modules, and then a null. They stay valid until the next such call.
octomd_status octomd_simulation_modules(octomd_simulation* simulation, const char* const** names);

typedef struct {
  int32_t type, index;  ///< As in DLPack's DLDevice.
  void* stream;         ///< A CUstream or hipStream_t; null on the CPU.
} octomd_device;

/// It fails for the opencl and sycl back ends.
octomd_status octomd_simulation_device(octomd_simulation* simulation, octomd_device* device);
/// Draws from Maxwell's distribution, and then applies the constraints and any removal of centre-of-mass motion.
octomd_status octomd_simulation_draw_velocities(octomd_simulation* simulation, double temperature, int64_t seed);
octomd_status octomd_simulation_set_positions(octomd_simulation* simulation, const float* positions,
                                              int64_t atom_count);
octomd_status octomd_simulation_set_velocities(octomd_simulation* simulation, const float* velocities,
                                               int64_t atom_count);
/// The positions are not scaled.
octomd_status octomd_simulation_set_box(octomd_simulation* simulation, const double* box);
/// Random numbers and the time follow from the step.
octomd_status octomd_simulation_set_step(octomd_simulation* simulation, int64_t step);
/// Changes `tinit` so that the next step has this time.
octomd_status octomd_simulation_set_time(octomd_simulation* simulation, double time);
/// As octomd_input_set, from the next step on.
octomd_status octomd_simulation_set(octomd_simulation* simulation, const char* key, const char* value);
/// Keeps in memory what a checkpoint would hold. The caller frees it.
octomd_status octomd_simulation_snapshot(octomd_simulation* simulation, octomd_snapshot** snapshot);
/// Goes back to a snapshot, also one of another simulation with the same atoms and the same kinds of coupling.
octomd_status octomd_simulation_restore(octomd_simulation* simulation, const octomd_snapshot* snapshot);
void octomd_snapshot_free(octomd_snapshot* snapshot);
octomd_status octomd_simulation_save_checkpoint(octomd_simulation* simulation, const char* path);
octomd_status octomd_simulation_load_checkpoint(octomd_simulation* simulation, const char* path);
/// From now on, writes what `mdrun -deffnm name` writes.
octomd_status octomd_simulation_write_files(octomd_simulation* simulation, const char* name);
/// The same with mdrun's options cpi, append, cpt, cpnum, confout and backup. cpi is a path, or "yes" for NAME.cpt.
octomd_status octomd_simulation_write_files_with(octomd_simulation* simulation, const char* name,
                                                 const char* const* options);
/// Ends those files with the next step's frame, and writes the checkpoint and the final structure.
octomd_status octomd_simulation_finish_files(octomd_simulation* simulation);
void octomd_simulation_free(octomd_simulation* simulation);

// What is known of one step. Pointers stay valid as long as the frame.

int64_t octomd_frame_step(const octomd_frame* frame);
double octomd_frame_time(const octomd_frame* frame);
const double* octomd_frame_box(const octomd_frame* frame);
/// Zero if the frame has no vectors.
int64_t octomd_frame_atom_count(const octomd_frame* frame);
/// `field` is one of OCTOMD_POSITIONS, OCTOMD_VELOCITIES and OCTOMD_FORCES. Null if the frame lacks it.
const float* octomd_frame_vectors(const octomd_frame* frame, int field);
/// Energies are named as in an .edr file, and include temperature, virial and pressure. Null past the last.
const char* octomd_frame_energy_name(const octomd_frame* frame, int index);
/// NaN past the last.
double octomd_frame_energy(const octomd_frame* frame, int index);
/// All at once: returns their number, and points at the values and at the names, which are joined by newlines.
int octomd_frame_energies(const octomd_frame* frame, const char** names, const double** values);
void octomd_frame_free(octomd_frame* frame);

// The non-bonded forces alone, for a program that has its own topology and integrator.

/// `lj_types` index the square tables `c6` and `c12`. `exclusions` holds pairs of atoms, counted from 0, that do not
/// interact. The box sizes the PME grid.
octomd_status octomd_nonbonded_create(int64_t atom_count, const double* charges, const int32_t* lj_types,
                                      int32_t lj_type_count, const double* c6, const double* c12,
                                      int64_t exclusion_count, const int32_t* exclusions, const double* box,
                                      const char* const* options, octomd_nonbonded** nonbonded);
/// Gives a frame with forces and energies, which the caller frees. The energies include "Potential" and "Vir-XX" to
/// "Vir-ZZ".
octomd_status octomd_nonbonded_compute(octomd_nonbonded* nonbonded, const float* positions, int64_t atom_count,
                                       const double* box, octomd_frame** frame);
void octomd_nonbonded_free(octomd_nonbonded* nonbonded);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif
