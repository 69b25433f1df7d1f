#include "decomposition/decomposition.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "model/check.h"
#include "model/joined_atoms.h"

namespace octomd {
namespace {

/// An even sample of the atoms, which is enough to place the first borders.
std::vector<Vec3> sample_fractions(const State& state, int ranks) {
  constexpr std::size_t points_per_rank = 4096;
  // A stride that is odd and no multiple of 3 does not fall in step with a small molecule's atoms.
  const std::size_t stride = state.positions.size() / (points_per_rank * ranks) / 6 * 6 + 1;
  std::vector<Vec3> fractions;
  for (std::size_t atom = 0; atom < state.positions.size(); atom += stride) {
    fractions.push_back(fractions_of(state.box, widen(state.positions[atom])));
  }
  return fractions;
}

std::vector<AtomId> find_leaders(const System& system) {
  JoinedAtoms joined(system.atom_count());
  system.for_each_interaction([&](const Interaction& interaction) {
    if (interaction.kind < InteractionKind::constraint) return;
    for (const AtomId atom : interaction.atoms) {
      if (atom >= 0) joined.join(interaction.atoms[0], atom);
    }
  });
  return std::move(joined).lowest_of_each();
}

Vec3 fractions_of(const Box& box, const Particle& particle) {
  return fractions_of(box, Vec3{particle.position.x, particle.position.y, particle.position.z});
}

/// Tells whether gaps along the box vectors leave two things possibly within a radius.
class Reach {
 public:
  Reach(const Box& box, double radius)
      : thicknesses_(thicknesses_of(box)),
        radius2_(radius * radius),
        is_rectangular_(box[1].x == 0 && box[2].x == 0 && box[2].y == 0) {}

  bool spans(Vec3 gaps) const {
    const Vec3 d{gaps.x * thicknesses_.x, gaps.y * thicknesses_.y, gaps.z * thicknesses_.z};
    return (is_rectangular_ ? dot(d, d) : std::max({d.x * d.x, d.y * d.y, d.z * d.z})) < radius2_;
  }

 private:
  Vec3 thicknesses_;
  double radius2_;
  bool is_rectangular_;
};

}  // namespace

Decomposition::Decomposition(Domain& domain, Halo& halo, const System& system, const RunParams& params,
                             const State& state, const DecompositionSettings& settings, double drift)
    : domain_(&domain),
      halo_(&halo),
      ranks_(&domain.peers.ranks()),
      balances_load_(settings.balances_load),
      drift_(drift),
      grid_(choose_domain_counts({state.box, params.periodic_z, pair_cutoff(params.nonbonded),
                                  params.nonbonded.coulomb == CoulombKind::ewald || params.nonbonded.lj_pme},
                                 ranks_->size(), settings.counts),
            sample_fractions(state, ranks_->size())),
      leader_of_atom_(find_leaders(system)),
      owner_of_atom_(system.atom_count()),
      is_imported_(system.atom_count()) {
  load(state);
}

void Decomposition::load(const State& state) {
  owned_.clear();
  particles_.clear();
  for (AtomId atom = 0; atom < std::ssize(owner_of_atom_); ++atom) {
    const AtomId leader = leader_of_atom_[atom];
    owner_of_atom_[atom] =
        leader < atom ? owner_of_atom_[leader] : grid_.rank_at(fractions_of(state.box, widen(state.positions[atom])));
    if (owner_of_atom_[atom] != ranks_->rank()) continue;
    owned_.push_back(atom);
    particles_.push_back(domain_->particle(atom, state));
  }
  is_loaded_ = true;
}

Share Decomposition::migrate() {
  dealing_started_ = Clock::now();
  // Fewer steps than this time mostly the start of the run.
  constexpr std::int64_t least_steps_to_balance = 20;
  if (balances_load_ && recent_steps_ >= least_steps_to_balance) {
    grid_.balance(ranks_->all_gather_one(std::exchange(recent_load_, 0)));
    recent_steps_ = 0;
  }
  if (!std::exchange(is_loaded_, false)) particles_ = domain_->read_particles();
  box_ = domain_->read_box();

  const int rank = ranks_->rank();
  std::vector<std::vector<Particle>> leaving(ranks_->size());
  AtomsByRank leaving_atoms(ranks_->size());
  std::size_t kept = 0;
  for (std::size_t index = 0; index < owned_.size(); ++index) {
    const AtomId atom = owned_[index];
    const AtomId leader = leader_of_atom_[atom];
    const int owner = leader < atom ? owner_of_atom_[leader] : grid_.rank_at(fractions_of(box_, particles_[index]));
    owner_of_atom_[atom] = owner;
    if (owner == rank) {
      owned_[kept] = atom;
      particles_[kept++] = particles_[index];
    } else {
      leaving_atoms[owner].push_back(atom);
      leaving[owner].push_back(particles_[index]);
    }
  }
  owned_.resize(kept);
  particles_.resize(kept);
  hand_over(leaving, leaving_atoms);

  fractions_.clear();
  for (const Particle& particle : particles_) fractions_.push_back(fractions_of(box_, particle));
  extents_ = ranks_->all_gather_one(own_extent());

  Share share{rank, owner_of_atom_, owned_, extents_};
  const Vec3 thicknesses = thicknesses_of(box_);
  for (Region& region : share.regions) {
    for (int axis = 0; axis < 3; ++axis) region.half_widths[axis] += std::min(drift_ / thicknesses[axis], 1.0);
  }
  return share;
}

/// Every rank learns of every move, since any may need any atom as a ghost.
void Decomposition::hand_over(const std::vector<std::vector<Particle>>& leaving, const AtomsByRank& leaving_atoms) {
  struct Move {
    AtomId atom;
    int owner;
  };
  std::vector<Move> moves;
  for (int owner = 0; owner < ranks_->size(); ++owner) {
    for (const AtomId atom : leaving_atoms[owner]) moves.push_back({atom, owner});
  }
  const std::vector<std::vector<Move>> all_moves = ranks_->all_gather(moves);
  const std::vector<std::vector<Particle>> arriving = ranks_->all_to_all(leaving);

  std::vector<std::pair<AtomId, Particle>> arrivals;
  for (int from = 0; from < ranks_->size(); ++from) {
    auto particle = arriving[from].begin();
    for (const auto [atom, owner] : all_moves[from]) {
      owner_of_atom_[atom] = owner;
      if (owner == ranks_->rank()) arrivals.emplace_back(atom, *particle++);
    }
  }
  std::ranges::sort(arrivals, {}, [](const auto& arrival) { return arrival.first; });

  // A merge from the back needs no second copy.
  std::size_t staying = owned_.size();
  std::size_t place = staying + arrivals.size();
  owned_.resize(place);
  particles_.resize(place);
  while (!arrivals.empty()) {
    --place;
    if (staying > 0 && owned_[staying - 1] > arrivals.back().first) {
      owned_[place] = owned_[--staying];
      particles_[place] = particles_[staying];
    } else {
      std::tie(owned_[place], particles_[place]) = arrivals.back();
      arrivals.pop_back();
    }
  }
}

Region Decomposition::own_extent() const {
  if (fractions_.empty()) return {};
  const Vec3 centre = grid_.centre(ranks_->rank());
  Vec3 low{1, 1, 1};
  Vec3 high = -low;
  for (const Vec3 fractions : fractions_) {
    const Vec3 offset = nearest_fractions(fractions - centre);
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], offset[axis]);
      high[axis] = std::max(high[axis], offset[axis]);
    }
  }
  Region extent{centre + (low + high) / 2, (high - low) / 2};
  if (!domain_->periodic_z()) extent.half_widths.z = 1;
  return extent;
}

/// The atoms of this rank that are in each other's halo.
AtomsByRank Decomposition::choose_halos(double radius) const {
  const Reach reach(box_, radius);
  const int rank = ranks_->rank();
  AtomsByRank halos(ranks_->size());
  for (int host = 0; host < ranks_->size(); ++host) {
    if (host == rank || !grid_.hosts(host, rank) || !reach.spans(extents_[host].gaps_to(extents_[rank]))) continue;
    for (std::size_t index = 0; index < owned_.size(); ++index) {
      if (reach.spans(extents_[host].gaps_to({fractions_[index], {}}))) halos[host].push_back(owned_[index]);
    }
  }
  return halos;
}

void Decomposition::import_atoms(const Share& share, double radius, int spare_slots) {
  AtomsByRank exports = choose_halos(radius);
  AtomsByRank imports = ranks_->all_to_all(exports);
  std::vector<AtomId> local = owned_;
  for (const std::vector<AtomId>& atoms : imports) local.insert(local.end(), atoms.begin(), atoms.end());
  const std::size_t halo_count = local.size() - owned_.size();

  const auto imported = [&] { return std::span(local).subspan(owned_.size()); };
  for (const AtomId atom : imported()) is_imported_[atom] = true;
  AtomsByRank ghosts(ranks_->size());
  for (const AtomId atom : share.wanted) {
    if (is_imported_[atom]) continue;
    is_imported_[atom] = true;
    ghosts[owner_of_atom_[atom]].push_back(atom);
    local.push_back(atom);
  }
  for (const AtomId atom : imported()) is_imported_[atom] = false;

  const AtomsByRank invited = ranks_->all_to_all(ghosts);
  for (int rank = 0; rank < ranks_->size(); ++rank) {
    imports[rank].insert(imports[rank].end(), ghosts[rank].begin(), ghosts[rank].end());
    exports[rank].insert(exports[rank].end(), invited[rank].begin(), invited[rank].end());
  }
  halo_->set_atoms(exports, imports);
  domain_->set_local_atoms(local, particles_, static_cast<int>(halo_count), spare_slots);

  dealing_seconds_ += Seconds(Clock::now() - dealing_started_).count();
  started_.reset();
  start_steps();
}

void Decomposition::note_trouble(int trouble) {
  ++undone_batches_;
  if (trouble == trouble_left_region) drift_ *= 1.5;
}

void Decomposition::collect(std::vector<Vec3f>& values) const {
  std::vector<std::vector<Vec3f>> parts(ranks_->size());
  for (const AtomId atom : owned_) parts[0].push_back(values[atom]);
  parts = ranks_->all_to_all(parts);
  if (ranks_->rank() != 0) return;
  std::vector<std::size_t> taken(ranks_->size());
  for (AtomId atom = 0; const int owner : owner_of_atom_) values[atom++] = parts[owner][taken[owner]++];
}

void Decomposition::start_steps() {
  if (started_) return;
  started_ = Clock::now();
  waited_before_ = domain_->peers.traffic().seconds_waited;
}

void Decomposition::end_steps(std::int64_t count) {
  const double seconds = Seconds(Clock::now() - std::exchange(started_, std::nullopt).value()).count();
  const double load = seconds - (domain_->peers.traffic().seconds_waited - waited_before_);
  recent_load_ += load;
  recent_steps_ += count;
  total_load_ += load;
  total_seconds_ += seconds;
  total_steps_ += count;
}

std::vector<std::string> Decomposition::describe_work() const {
  const Traffic& traffic = domain_->peers.traffic();
  const auto mean = [&](auto value) { return ranks_->sum(static_cast<double>(value)) / ranks_->size(); };
  const auto steps = static_cast<double>(std::max<std::int64_t>(total_steps_, 1));
  const double owned = mean(owned_.size());
  const double imported = mean(domain_->local_count() - domain_->owned_count());
  const double messages = mean(traffic.messages) / steps;
  const double bytes = mean(traffic.bytes) / steps;
  const double load = mean(total_load_);
  const double seconds = total_seconds_ + dealing_seconds_;
  const double most_load = ranks_->maximum(total_load_);
  return {
      text("Mean of a rank: {:.0f} atoms owned and {:.0f} imported; {:.1f} messages, {:.0f} bytes and {:.2f} global "
           "sums a step",
           owned, imported, messages, bytes, static_cast<double>(traffic.sums) / steps),
      text("Load imbalance: {:.1f}%; waiting for other ranks took {:.1f}% of the time, and dealing out atoms {:.1f}%",
           100 * (most_load / load - 1), 100 * (total_seconds_ - load) / seconds, 100 * dealing_seconds_ / seconds),
      text("Batches of steps that were repeated with more room: {}", undone_batches_)};
}

}  // namespace octomd
