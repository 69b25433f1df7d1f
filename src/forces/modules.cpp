#include "forces/modules.h"

#include <array>

#include "forces/awh/awh.h"
#include "forces/expanded_ensemble/expanded_ensemble.h"
#include "forces/pull/pull.h"

namespace octomd {

std::span<const ModuleKind* const> module_kinds() {
  static constexpr std::array kinds{&pull_module, &awh_module, &expanded_ensemble_module};
  return kinds;
}

}  // namespace octomd
