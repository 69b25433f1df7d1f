#include "forces/bonded/group_pair_entries.h"

#include "base/text.h"
#include "forces/bonded/kinds.h"

namespace octomd::bonded {

int GroupPairEntries::claim(const System& system, Ledger& ledger) {
  const Groups& groups = system.groups(GroupKind::energy);
  if (groups.count() > 1 && !is_claimed()) {
    names_ = groups.names;
    first_ = ledger.reserve(groups.count() * (groups.count() + 1));
  }
  return first_;
}

void GroupPairEntries::observe(Record record, std::vector<Observable>& observables) const {
  for (int a = 0; a < std::ssize(names_); ++a) {
    for (int b = a; b < std::ssize(names_); ++b) {
      const int entry = first_ + group_pair_offset(a, b);
      const std::string pair = text("{}:{}-{}", range_, names_[a], names_[b]);
      observables.push_back({"Coul-" + pair, "kJ/mol", record[entry]});
      observables.push_back({"LJ-" + pair, "kJ/mol", record[entry + 1]});
    }
  }
}

}  // namespace octomd::bonded
