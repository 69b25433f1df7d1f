#include "run/plumed.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/shared_library.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/input_file.h"
#include "model/constant_temperature.h"
#include "model/perturbation.h"

namespace octomd {
namespace {

/// PLUMED applies a bias on the energy by scaling the forces and the virial that it is given, which stay on the device.
/// So it gets this in one element of the virial, where it dwarfs the bias's own part and shows the factor.
constexpr double probe = 0x1p60;

struct FailureHandler {
  void* context;
  void (*handle)(void* context, int code, const char* message, const void* details);
};

/// The start of the table that PLUMED exports for programs that load it. Its exceptions cannot cross into our own
/// copy of the C++ library, so commands go through the entry that catches them.
struct EntryPoints {
  int version;
  void* (*create)();
  void (*throwing_command)(void* instance, const char* key, const void* value);
  void (*finalize)(void* instance);
  void (*command)(void* instance, const char* key, const void* value, FailureHandler handler);
};

const EntryPoints& load_kernel() {
  const char* remedy = "set PLUMED_KERNEL to the libplumedKernel.so of PLUMED 2.5 or later";
  const char* path = std::getenv("PLUMED_KERNEL");
  if (path == nullptr || *path == '\0') throw Error(ErrorKind::usage, "-plumed needs PLUMED's library", remedy);
  const auto* entries =
      static_cast<const EntryPoints*>(SharedLibrary({path}, "PLUMED", remedy).find("plumed_symbol_table").address);
  if (entries == nullptr || entries->version < 2) {
    throw Error(ErrorKind::usage, text("{} is not PLUMED's kernel, or is too old", path), remedy);
  }
  return *entries;
}

const EntryPoints& kernel() {
  static const EntryPoints& entries = load_kernel();
  return entries;
}

/// PLUMED knows no folder but the working one. So each thread gets its own, or where that is not allowed, as in many
/// containers, the threads take turns with that of the process.
[[nodiscard]] std::unique_lock<std::mutex> enter_folder(const std::filesystem::path& folder, std::error_code& failure) {
  static std::mutex turns;
  thread_local bool is_inside = false;
  if (folder.empty() || is_inside) return {};
  const bool has_own = unshare(CLONE_FS) == 0;
  auto turn = has_own ? std::unique_lock<std::mutex>() : std::unique_lock(turns);
  std::filesystem::current_path(folder, failure);
  is_inside = has_own && !failure;
  return turn;
}

}  // namespace

void Plumed::check(const PlumedScript& script) {
  if (script.replica) {
    check_for_ensemble(script, false);
  } else {
    const InputFile readable(script.path);
  }
  kernel();
}

void Plumed::prepare_loading() {
  if (const char* path = std::getenv("PLUMED_KERNEL")) prefer_newer_cpp_library(path);
}

Plumed::Plumed(PlumedScript script, const TprFile& input, bool is_continued)
    : positions_(input.system.atom_count()),
      forces_(input.system.atom_count()),
      script_(std::move(script)),
      reads_energy_(uses_energy(script_)),
      instance_(kernel().create(), kernel().finalize) {
  const RunParams& params = input.params;
  if (reads_energy_ && params.multiple_time_stepping.factor > 1) {
    throw Error(ErrorKind::unsupported,
                text("{} uses ENERGY, which mts does not compute on every step", script_.path.string()));
  }
  input.system.for_each_atom([&](const Atom& atom, AtomId) {
    masses_.push_back(at_initial_lambda(params, LambdaKind::mass, atom.a.mass, atom.b.mass));
    charges_.push_back(atom.a.charge);
  });
  if (script_.mpi_group) join_replicas(*script_.mpi_group);
  // Its default units are ours.
  set<int>("setRealPrecision", sizeof(double));
  set("setNatoms", input.system.atom_count());
  set("setTimestep", params.time_step);
  if (const auto temperature = constant_temperature(params)) set("setKbT", units::boltzmann * *temperature);
  set<int>("setRestart", is_continued ? 1 : 0);
  command("setMDEngine", "octomd");
  command("setLogFile", script_.log.c_str());
  if (!script_.replica) command("setPlumedDat", script_.path.c_str());
  command("init");
  // As under MPI, each file that it writes gets the replica's number.
  if (script_.replica) {
    command("readInputLines", text("_SET_SUFFIX .{}\n{}", *script_.replica, read_plumed_script(script_)).c_str());
  }
}

Plumed::~Plumed() {
  std::error_code ignored;
  const auto turn = enter_folder(script_.folder, ignored);
  instance_.reset();
}

void Plumed::command(const char* key, const void* value) {
  std::error_code cause;
  const auto turn = enter_folder(script_.folder, cause);
  if (cause) throw Error(ErrorKind::io, text("cannot enter {}: {}", script_.folder.string(), cause.message()));
  std::optional<std::string> failure;
  const auto keep = [](void* context, int /*code*/, const char* message, const void* /*details*/) noexcept {
    *static_cast<std::optional<std::string>*>(context) = message;
  };
  kernel().command(instance_.get(), key, value, {&failure, keep});
  if (!failure) return;
  failure->erase(0, failure->find_first_not_of('\n'));
  throw Error(ErrorKind::input, text("PLUMED failed on {}:\n{}", script_.path.string(), *failure),
              text("its log is {}", (script_.folder / script_.log).string()));
}

void Plumed::join_replicas(int mpi_group) {
  try {
    set("GREX setMPIFIntercomm", mpi_group);
    command("GREX init");
  } catch (const Error& error) {
    throw Error(error.kind(), error.what(),
                "the script joins the simulations, so PLUMED must be built with octomd's MPI");
  }
}

void Plumed::prepare(std::int64_t step) {
  set<long>("setStepLong", step);
  command("prepareDependencies");
}

std::span<const AtomId> Plumed::atoms_at(std::int64_t step) {
  next_step_ = is_minimising_ ? steps_computed_ : step;
  prepare(next_step_);
  int needs_energy = 0;
  command("isEnergyNeeded", &needs_energy);
  if (needs_energy != 0 && !reads_energy_) {
    throw Error(ErrorKind::unsupported, text("{} needs the energy, but does not name ENERGY", script_.path.string()),
                "add a line such as 'energy: ENERGY'");
  }
  int count = 0;
  const int* list = nullptr;
  command("createFullList", &count);
  command("getFullList", static_cast<const void*>(&list));
  atoms_.assign(list, list + count);
  command("clearFullList");
  return atoms_;
}

void Plumed::share_atoms(const Box& box) {
  box_ = box;
  virial_ = {};
  if (reads_energy_) virial_[0].y = probe;
  command("setPositions", positions_.data());
  command("setMasses", masses_.data());
  command("setCharges", charges_.data());
  command("setBox", box_.data());
  command("setForces", forces_.data());
  command("setVirial", virial_.data());
  command("setStopFlag", &ends_run_);
  command("shareData");
  if (reads_energy_) command("setEnergy", &potential_);
}

double Plumed::try_atoms(std::int64_t step, const Box& box, std::span<const Vec3f> positions, double potential) {
  potential_ = potential;
  std::ranges::transform(positions, positions_.begin(), [](Vec3f position) { return widen(position); });
  prepare(step);
  share_atoms(box);
  command("performCalcNoUpdate");
  double bias = 0;
  command("getBias", &bias);
  std::ranges::fill(forces_, Vec3{});
  prepare(next_step_);
  return bias;
}

HostForce::Result Plumed::compute(std::int64_t /*step*/, const Box& box, std::span<const Vec3f> positions,
                                  std::span<Vec3f> forces) {
  for (std::size_t k = 0; k < atoms_.size(); ++k) positions_[atoms_[k]] = widen(positions[k]);
  share_atoms(box);
  set("doCheckPoint", std::exchange(is_checkpoint_, 0));
  command("performCalc");
  ++steps_computed_;
  double bias = 0;
  if (is_minimising_) command("getBias", &bias);
  for (std::size_t k = 0; k < atoms_.size(); ++k) forces[k] = narrow(std::exchange(forces_[atoms_[k]], {}));
  const double by_potential = reads_energy_ ? std::exchange(virial_[0].y, virial_[1].x) / probe - 1 : 0;
  // PLUMED's virial is twice ours.
  return {.energy = bias,
          .virial = {virial_[0] / 2.0, virial_[1] / 2.0, virial_[2] / 2.0},
          .by_potential = by_potential,
          .ends_run = has_ended_run()};
}

}  // namespace octomd
