#pragma once

#include <string>
#include <utility>
#include <vector>

#include "domain/ledger.h"
#include "model/system.h"

namespace octomd::bonded {

/// A Coulomb and an LJ entry of the ledger for each pair of energy groups, in the order of group_pair_offset.
class GroupPairEntries {
 public:
  /// `range` is "SR" or "14", as in the names of an energy file.
  explicit GroupPairEntries(std::string range) : range_(std::move(range)) {}

  /// The first entry, or -1 if the system has only one group. The first call reserves them.
  int claim(const System& system, Ledger& ledger);
  bool is_claimed() const { return first_ >= 0; }

  void observe(Record record, std::vector<Observable>& observables) const;

 private:
  std::string range_;
  std::vector<std::string> names_;
  int first_ = -1;
};

}  // namespace octomd::bonded
