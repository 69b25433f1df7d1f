#pragma once

#include <memory>

#include "domain/domain.h"
#include "forces/force_term.h"

namespace octomd {

/// A term with no force. On each search it checks what would cost too much on every step: that each arm of an angle or
/// dihedral is so short that nearest_image finds it. Null if there are no arms.
std::unique_ptr<ForceTerm> make_arm_watch(Domain& domain, const System& system);

}  // namespace octomd
