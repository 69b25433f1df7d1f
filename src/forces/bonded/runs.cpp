#include "forces/bonded/runs.h"

#include <utility>

namespace octomd::bonded {

void RunPacker::add(const Item& item) {
  constexpr int run_items = 128;
  open_items_[item.form].push_back(item);
  if (open_items_[item.form].size() == run_items) close_run(item.form);
}

Runs RunPacker::finish() {
  for (int form = 0; form < form_count; ++form) {
    if (!open_items_[form].empty()) close_run(form);
  }
  return std::move(runs_);
}

void RunPacker::close_run(int form) {
  const int first = static_cast<int>(runs_.atoms.size());
  for (const Item& item : open_items_[form]) {
    runs_.atoms.push_back({item.atoms[0], item.atoms[1], item.atoms[2], item.atoms[3]});
    runs_.parameter_sets.push_back(item.parameter_set);
  }
  runs_.runs.push_back({form, first, static_cast<int>(runs_.atoms.size())});
  open_items_[form].clear();
}

}  // namespace octomd::bonded
