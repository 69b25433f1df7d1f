#pragma once

#include <vector>

#include "domain/ownership.h"
#include "model/system.h"

namespace octomd::sites {

#include "forces/virtual_sites/layout.inc"

struct SiteTable {
  std::vector<Site> sites;
  int ring_count = 0;
  std::vector<SiteMember> members;
};

/// Throws if sites are built on each other in a circle. With `disjoint_rings`, no two rings are built on one atom.
SiteTable make_site_table(const System& system, bool disjoint_rings);

/// The rings that a rank owns, with places for AtomIds.
SiteTable owned_rings(const SiteTable& whole, const Ownership& ownership);

}  // namespace octomd::sites
