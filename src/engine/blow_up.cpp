#include "engine/blow_up.h"

#include "base/text.h"
#include "model/atom_labels.h"

namespace octomd {

BlowUp explain_trouble(const System& system, const Status& status, State before) {
  const std::string atom = status.atom >= 0 ? AtomLabels(system).describe(status.atom) : "an atom";
  std::string hint =
      "likely causes are overlapping atoms (minimise first), too long a time step, coupling that is too strong for an "
      "unequilibrated system, or a fault in the topology";
  std::string what;
  switch (status.trouble) {
    case trouble_box_too_small:
      what = "the box became too small for the cut-off";
      hint = "a box must stay longer than twice the cut-off: use a larger system, or check ref-p and compressibility";
      break;
    case trouble_constraint:
      what = text("the constraints of {} could not be satisfied", atom);
      break;
    case trouble_too_far_apart:
      what = text("{} is too far from an atom that it is bonded to", atom);
      break;
    case trouble_pull_distance:
      what = text("the pull group of {} is almost half a box away from its partner", atom);
      hint = "use a box that is longer in the direction of pulling, or pull-coord-geometry = direction-periodic";
      break;
    case trouble_pull_reference:
      what = text("the reference value for the pull group of {} has left its range", atom);
      hint = "a distance cannot be negative, nor an angle outside 0 to 180 degrees: check pull-coord-init and -rate";
      break;
    case trouble_pull_cylinder:
      what = text("the cylinder around the pull group of {} is empty", atom);
      hint = "the first of pull-coord-groups must cover the whole plane, as a membrane does";
      break;
    default:
      what = status.atom >= 0 ? text("the force on {} is huge or not a number", atom) : "the energy is not a number";
  }
  const std::string message = text("the simulation blew up at step {}: {}", before.step + status.step_offset, what);
  return {message, hint, std::move(before)};
}

}  // namespace octomd
