#include "forces/virtual_sites/site_table.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/text.h"

namespace octomd::sites {
namespace {

using Kind = InteractionKind;

Site make_site(const Interaction& interaction, const System& system) {
  const auto& values = system.interaction_params[interaction.params].a;
  const auto [a, b, c] = narrow({values[0], values[1], values[2]});
  const auto site = [&](int construction, Vec3f p) {
    const auto& atoms = interaction.atoms;
    const auto or_first = [&](int n) { return atoms[n] < 0 ? atoms[1] : atoms[n]; };
    return Site{atoms[0], construction, 0, 0, atoms[1], or_first(2), or_first(3), or_first(4), p.x, p.y, p.z, 0};
  };
  // clang-format off
  switch (interaction.kind) {
    case Kind::site_1:    return site(site_in_plane, {});
    case Kind::site_2:    return site(site_in_plane, {a, 0, 0});
    case Kind::site_3:    return site(site_in_plane, {a, b, 0});
    case Kind::site_3out: return site(site_out_of_plane, {a, b, c});
    case Kind::site_2fd:  return site(site_fixed_distance, {0, 0, a});
    case Kind::site_3fd:  return site(site_fixed_distance, {a, 0, b});
    case Kind::site_4fd:  return site(site_fixed_distance, {a, b, c});
    case Kind::site_3fad: return site(site_fixed_angle, {a, b, 0});
    case Kind::site_4fdn: return site(site_normal, {a, b, c});
    case Kind::site_2frame:
    case Kind::site_3frame:
    case Kind::site_4frame: return site(site_in_frame, {a, b, c});
    default:              return site(site_mean, {});
  }
  // clang-format on
}

/// The sites in input order, not yet in rings.
SiteTable list_sites(const System& system) {
  SiteTable table;
  table.members.push_back({-1, 0});
  system.for_each_interaction([&](const Interaction& interaction) {
    if (interaction.kind < Kind::site_1) return;
    const bool is_mean = interaction.kind == Kind::site_n;
    if (is_mean && !table.sites.empty() && table.sites.back().atom == interaction.atoms[0]) {
      const auto weight = static_cast<float>(system.interaction_params[interaction.params].a[1]);
      table.members.insert(table.members.end() - 1, {interaction.atoms[1], weight});
      return;
    }
    table.sites.push_back(make_site(interaction, system));
    Site& site = table.sites.back();
    if (!is_mean && site.construction != site_in_frame) return;
    site.first_member = static_cast<int>(table.members.size());
    for (int n = 3; !is_mean && n < 12; ++n)
      table.members.push_back({site.i, static_cast<float>(system.interaction_params[interaction.params].a[n])});
    table.members.push_back({-1, 0});
  });
  return table;
}

/// Two sites that belong in one ring.
struct Tie {
  int site, other;
  bool is_built_on_other;
};

std::vector<Tie> list_ties(const SiteTable& table, int atom_count, bool by_shared_atoms) {
  std::vector<int> site_of_atom(atom_count, -1);
  std::vector<int> first_user(atom_count, -1);
  for (int index = 0; const Site& site : table.sites) site_of_atom[site.atom] = index++;
  std::vector<Tie> ties;
  for (const Site& site : table.sites) {
    const int index = site_of_atom[site.atom];
    const auto note = [&](int atom) {
      if (site_of_atom[atom] >= 0) ties.push_back({index, site_of_atom[atom], true});
      if (first_user[atom] < 0) first_user[atom] = index;
      if (by_shared_atoms && first_user[atom] != index) ties.push_back({index, first_user[atom], false});
    };
    for (const int atom : {site.i, site.j, site.k, site.l}) note(atom);
    for (int n = site.first_member; table.members[n].atom >= 0; ++n) note(table.members[n].atom);
  }
  return ties;
}

}  // namespace

SiteTable make_site_table(const System& system, bool disjoint_rings) {
  SiteTable table = list_sites(system);
  const int count = static_cast<int>(table.sites.size());
  if (count == 0) return table;

  // Each site gets a depth beyond those that it is built on, and the lowest index in its ring as the ring's name.
  constexpr int max_depth = 100;
  std::vector<int> depth(count);
  std::vector<int> ring(count);
  std::iota(ring.begin(), ring.end(), 0);
  const std::vector<Tie> ties = list_ties(table, system.atom_count(), disjoint_rings);
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& [site, other, is_built_on_other] : ties) {
      const int least_depth = is_built_on_other ? depth[other] + 1 : 0;
      changed = changed || depth[site] < least_depth || ring[site] != ring[other];
      depth[site] = std::max(depth[site], least_depth);
      ring[site] = ring[other] = std::min(ring[site], ring[other]);
      if (depth[site] > max_depth) {
        throw Error(ErrorKind::input, text("virtual site {} is built on itself, or on more than {} layers of sites",
                                           table.sites[site].atom + 1, max_depth));
      }
    }
  }

  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int site) { return std::pair(ring[site], depth[site]); });
  for (int site = 0; site < count; ++site) table.ring_count += ring[site] == site ? 1 : 0;

  std::vector<Site> linked(count);
  int head = -1;
  int spare = table.ring_count;
  for (int n = 0; n < count; ++n) {
    const bool starts_ring = n == 0 || ring[order[n]] != ring[order[n - 1]];
    const int index = starts_ring ? ++head : spare++;
    const int last = starts_ring ? head : linked[head].previous;
    linked[index] = table.sites[order[n]];
    linked[index].previous = last;
    linked[index].next = head;
    linked[last].next = linked[head].previous = index;
  }
  table.sites = std::move(linked);
  return table;
}

SiteTable owned_rings(const SiteTable& whole, const Ownership& ownership) {
  SiteTable part{.members = whole.members};
  std::vector<int> indices(whole.sites.size());
  for (int index = 0; index < std::ssize(whole.sites); ++index) {
    if (!ownership.owns(whole.sites[index].atom)) continue;
    indices[index] = static_cast<int>(part.sites.size());
    part.sites.push_back(whole.sites[index]);
    if (index < whole.ring_count) ++part.ring_count;
  }
  for (Site& site : part.sites) {
    site.next = indices[site.next];
    site.previous = indices[site.previous];
    for (int* atom : {&site.atom, &site.i, &site.j, &site.k, &site.l}) *atom = ownership.place_of(*atom);
  }
  for (SiteMember& member : part.members) member.atom = member.atom < 0 ? -1 : ownership.place_of(member.atom);
  return part;
}

}  // namespace octomd::sites
