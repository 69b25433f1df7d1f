#include "domain/halo.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"

namespace octomd {

Halo::Halo(Domain& domain, const Decomposition& decomposition, bool has_mesh)
    : domain_(&domain),
      peers_(&domain.peers),
      counts_(decomposition.counts),
      balances_load_(decomposition.balances_load && !domain.device().is_reproducible()),
      has_mesh_(has_mesh),
      is_ghost_(domain.atom_count()),
      row_words_(domain.owned_count() / 32 + 1),
      labels_(domain.peers),
      positions_(domain.peers),
      forces_(domain.peers),
      bits_(domain.device().allocate<int>(std::size_t{1} * peers_->size() * row_words_)),
      totals_(domain.device().allocate<int>(peers_->size())),
      column_of_place_(domain.device().allocate<int>(domain.owned_count())),
      words_(domain.device().allocate<Int2>(bits_.size())),
      parked_(domain.device().allocate<Float4>(domain.owned_count())) {
  domain.assign_slots(0, 0, {});
}

Kernel& Halo::kernel(const char* name) const {
  Device& device = domain_->device();
  return device.kernel({.file = "domain/halo.kernel", .name = name, .group_size = device.properties().group_size(256)});
}

void Halo::choose_exports(Plan& plan, double radius, const Buffer<int>& column_counts) const {
  const Domain& domain = *domain_;
  Device& device = domain.device();
  plan.launch_items(kernel("choose_ranks"), domain.owned_count(), writes(domain.positions), first_slot_,
                    domain.owned_count(), reads(domain.box), domain.grid(), reads(domain.rank_of_column), strip_size(),
                    static_cast<float>(radius), int{column_counts.size() > 0}, writes(column_counts),
                    writes(column_of_place_), writes(bits_), row_words_);
  Kernel& count = device.kernel(
      {.file = "domain/halo.kernel", .name = "count_exports", .group_size = device.properties().subgroup_width});
  plan.launch(count, peers_->size(), writes(bits_), row_words_, writes(words_), writes(totals_));
}

void Halo::take_census(double radius) {
  Device& device = domain_->device();
  const ColumnCounts columns{domain_->grid().columns_x, domain_->grid().columns_y};
  const auto count_columns = [&] {
    const Buffer<int> counts = device.allocate<int>(domain_->rank_of_column.size());
    Plan plan;
    choose_exports(plan, radius, counts);
    device.run(std::move(plan));
    return device.read(counts);
  };
  census_ = {domain_->read_box(), radius};
  const std::vector<int> own = count_columns();
  census_.column_counts.assign(own.begin(), own.end());
  peers_->add_up(census_.column_counts);

  if (rank_of_column_.empty() || balances_load_) {
    counts_ = choose_domain_counts(census_.box, radius, peers_->size(), counts_);
    cost_of_atom_.resize(own.size(), 1);
    std::vector<double> costs(own.size());
    std::ranges::transform(census_.column_counts, cost_of_atom_, costs.begin(), std::multiplies());
    rank_of_column_ = draw_borders(columns, costs, counts_);
    peers_->agree(rank_of_column_);
    device.write(domain_->rank_of_column, rank_of_column_);
    count_columns();
  }
  census_.exports = device.read(totals_);
  census_.imports.assign(census_.exports.begin(), census_.exports.end());
  peers_->add_up(census_.imports);
}

int Halo::room_for(double count, double margin) const {
  const double room = count + (margin * count + 3 * std::sqrt(count) + 16) * std::pow(1.5, enlargements.room);
  return static_cast<int>(std::min<double>(room, domain_->atom_count()));
}

void Halo::lay_out(double radius) {
  // In a reproducible run, the room must not depend on when it was laid out.
  if (rank_of_column_.empty() || !domain_->device().is_reproducible()) take_census(radius);
  traffic_at_balance_ = peers_->traffic();
  // Hardly an atom in millions moves further than this between two searches.
  const double drift = 0.35 * census_.radius * std::pow(1.5, enlargements.regions);
  regions_ = regions_around({domain_->grid().columns_x, domain_->grid().columns_y}, rank_of_column_, peers_->size(),
                            census_.box, drift);

  const Ownership& ownership = domain_->ownership;
  std::vector<AtomId> ghosts;
  std::vector<std::vector<int>> wanted_places(peers_->size());
  for (AtomId atom = 0; atom < domain_->atom_count(); ++atom) {
    if (!is_ghost_[atom]) continue;
    ghosts.push_back(atom);
    wanted_places[ownership.owner_of(atom)].push_back(ownership.place_of(atom));
  }
  const std::vector<std::vector<int>> invited_places = peers_->ranks().all_to_all(wanted_places);

  // As the atoms mix, each owner's share of a rank's atoms comes near to its share of all.
  const double own_share = 1.0 * domain_->owned_count() / domain_->atom_count();
  std::vector<int> sent(peers_->size());
  for (int rank = 0; rank < peers_->size(); ++rank) {
    const double expected = std::max<double>(census_.exports[rank], own_share * census_.imports[rank]);
    sent[rank] = 1 + static_cast<int>(invited_places[rank].size()) +
                 std::clamp(room_for(expected, 0.06), 1, domain_->owned_count() + 1);
  }
  labels_.resize(sent);
  positions_.resize(sent);
  for (int rank = 0; rank < peers_->size(); ++rank)
    sent[rank] = positions_.received_start(rank + 1) - positions_.received_start(rank);
  forces_.resize(sent);

  lay_out_slots(positions_.received_size() - static_cast<int>(ghosts.size()), ghosts);
  lay_out_mail(invited_places);
}

void Halo::lay_out_slots(int chosen_imports, const std::vector<AtomId>& ghosts) {
  double home_atoms = 0;
  for (std::size_t column = 0; column < rank_of_column_.size(); ++column)
    home_atoms += rank_of_column_[column] == peers_->rank() ? census_.column_counts[column] : 0;
  const auto home_columns = static_cast<int>(std::ranges::count(rank_of_column_, peers_->rank()));
  const int home_slots = slots_for(room_for(home_atoms, 0.01), home_columns);
  const int halo_slots = slots_for(room_for(std::max(chosen_imports - home_atoms, 0.0), 0),
                                   static_cast<int>(rank_of_column_.size()) - home_columns);
  park();
  domain_->device().finish();
  parking_.reset();
  unparking_.reset();
  first_slot_ = home_slots + halo_slots;
  domain_->assign_slots(home_slots, first_slot_, ghosts);
  unpark();
}

void Halo::lay_out_mail(const std::vector<std::vector<int>>& invited_places) {
  std::vector<int> sources(positions_.sent_size(), entry_unused);
  std::vector<Int4> pages;
  for (int rank = 0; rank < peers_->size(); ++rank) {
    int entry = positions_.sent_start(rank);
    sources[entry++] = entry_status;
    for (const int place : invited_places[rank]) sources[entry++] = first_slot_ + place;
    const int end = positions_.sent_start(rank + 1);
    pages.resize(end / quads_per_page, {rank, entry, end});
  }
  Device& device = domain_->device();
  sources_ = device.upload(sources);
  pages_ = device.upload(pages);
  slots_ = device.upload(std::vector<int>(positions_.received_size(), entry_unused));
}

bool Halo::wants_other_borders() {
  if (!balances_load_) return false;
  const Traffic& now = peers_->traffic();
  const double seconds = now.seconds - traffic_at_balance_.seconds;
  if (!peers_->any(seconds > seconds_to_balance_)) return false;
  const std::vector<double> loads =
      peers_->all_gather_one(seconds - (now.seconds_waited - traffic_at_balance_.seconds_waited));
  const double mean = std::reduce(loads.begin(), loads.end()) / peers_->size();
  traffic_at_balance_ = now;
  constexpr double tolerated = 1.02;
  if (!(std::ranges::max(loads) > tolerated * mean) || !(std::ranges::min(loads) > 0)) return false;
  // What is left after a few changes is mostly noise, or the width of a column, so they come ever more seldom.
  seconds_to_balance_ *= 2;
  for (std::size_t column = 0; column < cost_of_atom_.size(); ++column)
    cost_of_atom_[column] *= std::clamp(loads[rank_of_column_[column]] / mean, 0.8, 1.25);
  return true;
}

void Halo::send_positions(Plan& plan, Step step, double radius) {
  const Domain& domain = *domain_;
  const int sent = positions_.sent_size(), received = positions_.received_size();
  if (step.search) {
    choose_exports(plan, radius, {});
    labels_.send(plan, kernel("post_labels"), sent, sent, reads(pages_), reads(words_), row_words_, reads(totals_),
                 reads(domain.owned_atoms), reads(column_of_place_), first_slot_, writes(sources_),
                 adds_to(domain.status), step.offset);
  }
  positions_.send(plan, kernel("post_positions"), sent, sent, reads(sources_), reads(domain.positions),
                  adds_to(domain.status));
  if (step.search) {
    const Buffer<Float4>& labels = labels_.receive(plan);
    plan.launch_items(kernel("take_labels"), std::max(received, domain.cluster_slots()), reads(labels), received,
                      reads(domain.slot_of_atom), reads(domain.rank_of_column), peers_->rank(), writes(slots_),
                      reads(domain.atom_of_slot), domain.cluster_slots(), writes(domain.cluster_slot_of_atom));
  }
  const auto [centre, half_widths] = has_mesh_ ? regions_[peers_->rank()] : Region{};
  const Float4 region{static_cast<float>(centre[0]), static_cast<float>(centre[1]), static_cast<float>(half_widths[0]),
                      static_cast<float>(half_widths[1])};
  const Buffer<Float4>& inbox = positions_.receive(plan);
  plan.launch_items(kernel("take_positions"), received, reads(inbox), received, reads(slots_), writes(domain.positions),
                    domain.home_slots(), reads(domain.box), region, adds_to(domain.status), step.offset);
}

void Halo::return_forces(Plan& plan, const Buffer<Float4>& forces) {
  const int sent = forces_.sent_size(), received = forces_.received_size();
  // On a GPU, clearing each slot right behind its load takes several times as long.
  const Device& device = domain_->device();
  const int left_slots = device.is_cpu() || device.is_reproducible() ? 0 : domain_->cluster_slots();
  forces_.send(plan, kernel("post_forces"), sent, sent, reads(slots_), writes(forces), left_slots);
  const Buffer<Float4>& inbox = forces_.receive(plan);
  plan.launch_items(kernel("take_forces"), std::max(received, left_slots), reads(inbox), received, reads(sources_),
                    adds_to(forces), left_slots);
}

std::vector<std::string> Halo::describe() const {
  const char* way = peers_->are_joined()                       ? "kernels write into each other's memory"
                    : peers_->ranks_in_one_memory() != nullptr ? "the ranks share memory"
                                                               : "the ranks send messages";
  return {text("Domain decomposition grid {} x {} x 1; {}", counts_[0], counts_[1], way)};
}

std::vector<std::string> Halo::describe_traffic(std::int64_t steps) const {
  const Traffic& traffic = peers_->traffic();
  Communicator& ranks = peers_->ranks();
  const auto mean = [&](auto value) { return ranks.sum(static_cast<double>(value)) / ranks.size(); };
  const auto most = [&](auto value) { return ranks.maximum(static_cast<double>(value)); };
  const std::vector<int> exports = domain_->device().read(totals_);
  const double held = mean(std::reduce(exports.begin(), exports.end())), owned = mean(domain_->owned_count());
  const double ghosts = mean(std::ranges::count(is_ghost_, true));
  const double count = std::max(static_cast<double>(steps), 1.0);
  const double bytes = most(traffic.bytes) / count, memory = most(domain_->device().meter().peak());
  std::vector<std::string> lines{
      text("Mean of a domain: {:.0f} atoms, {:.0f} in its halo and {:.0f} ghosts", owned, held - owned, ghosts),
      text("Most of a domain: {:.0f} bytes sent in {:.2f} exchanges a step, and {:.1f} MB of memory", bytes,
           static_cast<double>(traffic.exchanges) / count, memory / 1e6)};
  const double load = traffic.seconds - traffic.seconds_waited;
  const double mean_load = mean(load), most_load = most(load), seconds = mean(traffic.seconds);
  if (seconds > 0) {
    lines.push_back(text("Load imbalance: {:.1f}%; waiting for other ranks took {:.1f}% of the time",
                         100 * (most_load / mean_load - 1), 100 * (1 - mean_load / seconds)));
  }
  lines.push_back(
      text("Batches of steps that were repeated with more room: {}", enlargements.room + enlargements.regions));
  return lines;
}

void Halo::park() {
  parking_.run(domain_->device(), [&](Plan& plan) {
    const int count = domain_->owned_count();
    plan.launch_items(kernel("copy_positions"), count, reads(domain_->positions), first_slot_, writes(parked_), 0,
                      count);
  });
}

void Halo::unpark() {
  unparking_.run(domain_->device(), [&](Plan& plan) {
    const int count = domain_->owned_count();
    plan.launch_items(kernel("copy_positions"), count, reads(parked_), 0, writes(domain_->positions), first_slot_,
                      count);
  });
}

}  // namespace octomd
