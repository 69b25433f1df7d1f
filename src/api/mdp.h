#pragma once

#include "api/settings.h"
#include "model/prepare.h"

namespace octomd {

/// What an .mdp file says, as prepare() takes it.
struct Mdp {
  RunParams params;
  Preparation preparation;
  CouplingState coupling;  ///< What the run starts with.
};

/// Takes every option that octomd supports. The defaults are grompp's; docs/systems.md lists the exceptions.
Mdp take_mdp(Settings& settings, bool has_box);

}  // namespace octomd
