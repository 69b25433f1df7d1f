#include "engine/domain_check.h"

#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "transport/exchange_check.h"

namespace octomd {
namespace {

/// The forces of the terms that ranks share, for the first rank. Nothing if there is trouble. On one device, that is
/// the structure's, and the run's to cure or to explain.
std::optional<std::vector<Vec3f>> shared_forces(Domain& domain, const ForceField& field) {
  Device& device = domain.device();
  // With energies, no pair is a far entry.
  Step step{{.search = true, .energy = true, .virial = true}};
  for (std::uint32_t bit = 1; const std::string& name : field.module_names()) {
    if (name != "mesh" && name != "bonded" && name != "nonbonded") step.omitted |= bit;
    bit *= 2;
  }
  Plan plan;
  field.add_tasks(plan, step);
  domain.copy_forces_to_frame(plan);
  if (field.slow_forces().size() > 0) domain.add_forces_to_frame(plan, field.slow_forces());
  domain.close_ledger(plan, device.allocate<double>(domain.ledger.size()), 0);
  const std::unique_ptr<Executable> executable = domain.peers.prepare(std::move(plan));
  executable->run();

  const std::vector<Vec3f> frame = device.read(domain.frame);
  const bool has_trouble = domain.peers.any(device.read(domain.status)[0].trouble != trouble_none);
  device.write(domain.status, {Status{}});
  field.clear();
  if (has_trouble) return std::nullopt;
  return domain.ownership.collect(std::span(frame).last(domain.owned_count()));
}

}  // namespace

DomainCheck::DomainCheck(Device& device, const Decomposition& decomposition, const System& system,
                         const RunParams& params, const State& state, const Tuning& tuning) {
  Peers peers(device, decomposition.ranks);
  if (!peers.must_be_checked()) return;
  check_exchanges(peers);
  // No system takes more. Half of the memory is left to whatever else runs there.
  constexpr std::size_t most_bytes_per_atom = 3000;
  if (peers.is_first() && 2 * most_bytes_per_atom * system.atom_count() < device.properties().memory_bytes) {
    Domain whole(device, system, params);
    ForceField field(whole, system, params, state, tuning, {}, false);
    field.place_sites();
    field.pair_list().fit();
    expected_ = shared_forces(whole, field);
  }
  device.meter().restart();
  peers.barrier();  // The others' devices may be the same card.
}

void DomainCheck::compare(Domain& domain, const ForceField& forces) {
  if (!domain.peers.must_be_checked()) return;
  const std::optional<std::vector<Vec3f>> expected = std::exchange(expected_, std::nullopt);
  const auto found = domain.peers.any(expected.has_value()) ? shared_forces(domain, forces) : std::nullopt;
  double squares = 0, differences = 0;
  for (std::size_t atom = 0; found && expected && atom < expected->size(); ++atom) {
    const Vec3 force = widen((*expected)[atom]), difference = widen((*found)[atom]) - force;
    squares += dot(force, force) / domain.atom_count();
    differences += dot(difference, difference) / domain.atom_count();
  }
  // Rounding leaves a hundredth of this, and a page of mail that is lost among a million atoms thirty times as much.
  constexpr double share = 2e-4, floor = 0.02;
  const double allowed = share * std::sqrt(squares) + floor;
  // The room of a reproducible run was laid out for its first structure, so only that may lack it here.
  const bool fails_alone = expected && !found && !domain.device().is_reproducible();
  if (fails_alone) differences = HUGE_VAL;
  bool differs = std::isfinite(squares) && !(std::sqrt(differences) <= allowed);
  domain.peers.agree(differs);
  domain.peers.agree(differences);
  if (differs) {
    throw Error(ErrorKind::device,
                text("the forces of {} devices differ from those of one by {:.3g} kJ/mol/nm on the first frame",
                     domain.peers.size(), std::sqrt(differences)),
                hint_for_devices(domain.peers));
  }
  lines_ = {found ? text("Checked the exchanges; the forces differ from one device's by {:.1e} kJ/mol/nm",
                         std::sqrt(differences))
                  : "Checked the exchanges; the forces could not be compared with one device's"};
}

}  // namespace octomd
