#include "domain/ownership.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/joined_atoms.h"

namespace octomd {
namespace {

/// For each atom, the lowest of those that must have its owner.
std::vector<AtomId> find_leaders(const System& system, const RunParams* params, int largest_whole_molecule) {
  JoinedAtoms joined(system.atom_count());
  // That barostat shifts each molecule as a whole.
  const bool keeps_molecules = params != nullptr && params->barostat.kind == BarostatKind::monte_carlo;
  system.for_each_molecule([&](const MoleculeType& type, AtomId first) {
    if (!keeps_molecules && std::ssize(type.atoms) > largest_whole_molecule) return;
    for (int atom = 1; atom < std::ssize(type.atoms); ++atom) joined.join(first, first + atom);
  });
  system.for_each_interaction([&](const Interaction& interaction) {
    if (interaction.kind < InteractionKind::constraint) return;
    for (const AtomId atom : interaction.atoms) {
      if (atom >= 0) joined.join(interaction.atoms[0], atom);
    }
  });
  if (params != nullptr) {
    // Atom 0 always goes to the first rank, where the modules run.
    for (const auto& module : params->modules) {
      for (const AtomId atom : module->moved_atoms()) joined.join(0, atom);
    }
  }
  return std::move(joined).lowest_of_each();
}

}  // namespace

Ownership::Ownership(const Peers& peers, const System& system, const RunParams* params) : peers_(&peers) {
  const int count = system.atom_count();
  if (peers.is_alone()) {
    atoms_.resize(count);
    std::iota(atoms_.begin(), atoms_.end(), 0);
    return;
  }
  // Long runs cut few bonds, and many runs make the shares alike.
  constexpr int longest_run = 512, fewest_runs = 16;
  const int run = std::clamp(count / (fewest_runs * peers.size()), 1, longest_run);
  const std::vector<AtomId> leaders = find_leaders(system, params, run);
  std::vector<int> sizes(count), loads(peers.size()), placed(peers.size());
  for (const AtomId leader : leaders) ++sizes[leader];

  owners_.resize(count);
  places_.resize(count);
  for (int atom = 0, owner = 0, in_run = 0; atom < count; ++atom) {
    if (leaders[atom] == atom) {
      if (in_run >= run) {
        owner = static_cast<int>(std::ranges::min_element(loads) - loads.begin());
        in_run = 0;
      }
      owners_[atom] = owner;
      loads[owner] += sizes[atom];
      in_run += sizes[atom];
    }
    owners_[atom] = owners_[leaders[atom]];
    places_[atom] = placed[owners_[atom]]++;
    if (owns(atom)) atoms_.push_back(atom);
  }
}

std::vector<Vec3f> Ownership::collect(std::span<const Vec3f> by_place) const {
  std::vector<Vec3f> values(by_place.begin(), by_place.end());
  if (owners_.empty()) return values;
  const std::vector<std::vector<Vec3f>> parts = peers_->gather(std::move(values));
  std::vector<Vec3f> all(parts.empty() ? 0 : owners_.size());
  for (std::size_t atom = 0; atom < all.size(); ++atom) all[atom] = parts[owners_[atom]][places_[atom]];
  return all;
}

}  // namespace octomd
