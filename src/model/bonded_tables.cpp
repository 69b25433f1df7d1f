#include "model/bonded_tables.h"

#include "base/text.h"

namespace octomd {

std::string table_name(const System& system, const Interaction& interaction) {
  const int kind = static_cast<int>(interaction.kind) - static_cast<int>(InteractionKind::tabulated_bond);
  return text("{}{:.0f}", "bbad"[kind], system.interaction_params[interaction.params].a[1]);
}

std::set<std::string> needed_tables(const System& system) {
  std::set<std::string> names;
  const auto note = [&](const std::vector<Interaction>& interactions) {
    for (const Interaction& interaction : interactions) {
      if (is_tabulated(interaction.kind)) names.insert(table_name(system, interaction));
    }
  };
  for (const MoleculeBlock& block : system.blocks) {
    if (block.count > 0) note(system.molecule_types[block.type].interactions);
  }
  note(system.intermolecular);
  return names;
}

}  // namespace octomd
