#include "forces/modules.h"

#include <array>

#include "forces/pull/pull.h"

namespace octomd {

std::span<const ModuleKind* const> module_kinds() {
  static constexpr std::array kinds{&pull_module};
  return kinds;
}

}  // namespace octomd
