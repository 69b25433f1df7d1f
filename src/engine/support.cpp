#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "dynamics/coupling/volume_moves.h"
#include "dynamics/integrator.h"
#include "engine/simulation.h"
#include "forces/bonded/bonded.h"
#include "forces/free_energy/free_energy.h"
#include "forces/pme/pme.h"
#include "pairs/layout.h"

namespace octomd {

std::vector<std::string> unsupported_settings(const System& system, const RunParams& params) {
  std::vector<std::string> names;
  if (system.atom_count() >= 1 << entry_slot_bits) {
    names.push_back(text("{} atoms (one device holds fewer than {})", system.atom_count(), 1 << entry_slot_bits));
  }
  for (const auto& part :
       {unsupported_pme(system, params), unsupported_bonded(system, params), unsupported_dynamics(system, params),
        unsupported_volume_moves(params), unsupported_free_energy(system, params)}) {
    names.insert(names.end(), part.begin(), part.end());
  }
  for (const auto& module : params.modules)
    std::ranges::copy(module->unsupported(system, params), std::back_inserter(names));
  return names;
}

}  // namespace octomd
