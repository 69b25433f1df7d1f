#include "api/nonbonded_engine.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "engine/self_check.h"
#include "model/check.h"

namespace octomd {
namespace {

System system_of(const NonbondedAtoms& atoms) {
  const int count = static_cast<int>(atoms.charges.size());
  MoleculeType molecule{.name = "the system", .exclusions = std::vector<std::vector<int>>(count)};
  for (int atom = 0; atom < count; ++atom) {
    const AtomState state{.mass = 1, .charge = atoms.charges[atom], .lj_type = atoms.lj_types[atom]};
    molecule.atoms.push_back({state, state});
  }
  for (std::size_t k = 0; k < atoms.exclusions.size(); k += 2) {
    const int i = atoms.exclusions[k], j = atoms.exclusions[k + 1];
    if (std::min(i, j) < 0 || std::max(i, j) >= count || i == j) {
      throw Error(ErrorKind::input, text("exclusion {} is between atoms {} and {}, of {}", k / 2, i, j, count));
    }
    molecule.exclusions[i].push_back(j);
    molecule.exclusions[j].push_back(i);
  }
  for (std::vector<int>& others : molecule.exclusions) {
    std::ranges::sort(others);
    others.erase(std::unique(others.begin(), others.end()), others.end());
  }

  System system{.blocks = {{.count = 1}}, .lj_type_count = atoms.lj_type_count};
  system.molecule_types.push_back(std::move(molecule));
  for (std::size_t k = 0; k < atoms.c6.size(); ++k) system.lj_table.push_back({atoms.c6[k], atoms.c12[k]});
  for (int i = 0; i < system.lj_type_count; ++i) {
    for (int j = 0; j < i; ++j) {
      if (system.lj(i, j).c6 == system.lj(j, i).c6 && system.lj(i, j).c12 == system.lj(j, i).c12) continue;
      throw Error(ErrorKind::input, text("c6 and c12 must be symmetric, but are not for types {} and {}", j, i));
    }
  }
  return system;
}

}  // namespace

NonbondedEngine::NonbondedEngine(const NonbondedAtoms& atoms, const Box& box, Settings settings)
    : system_(system_of(atoms)), params_(take_nonbonded_settings(settings, box)) {
  const DeviceChoice choice = take_device_choice(settings);
  settings.refuse_the_rest();
  check_input(system_, params_, {.box = box, .positions = std::vector<Vec3f>(atoms.charges.size())});
  if (const auto refused = unsupported_settings(system_, params_); !refused.empty()) {
    throw Error(ErrorKind::unsupported, text("octomd does not support {}", refused.front()));
  }
  device_ = open_checked_device(choice);
}

Frame NonbondedEngine::compute(std::vector<Vec3f> positions, const Box& box) {
  const State state{.box = box, .positions = std::move(positions)};
  check_state(system_, params_, state);
  if (!evaluator_) evaluator_ = std::make_unique<Evaluator>(*device_, system_, params_, state);
  evaluator_->load(state, state.step);
  const std::vector<double> record = evaluator_->evaluate();

  Frame frame{
      .box = box, .energies = evaluator_->potential_energies(record), .forces = evaluator_->domain().read_forces()};
  const Matrix3 virial = Ledger::virial(record);
  for (int k = 0; k < 9; ++k) {
    frame.energies.push_back({text("Vir-{}{}", "XYZ"[k / 3], "XYZ"[k % 3]), "kJ/mol", virial[k / 3][k % 3]});
  }
  return frame;
}

}  // namespace octomd
