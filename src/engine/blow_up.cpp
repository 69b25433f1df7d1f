#include "engine/blow_up.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.h"
#include "model/atom_labels.h"

namespace octomd {

Error describe_trouble(const System& system, const Registry& registry, const Status& status) {
  const AtomLabels labels(system);
  const std::string atom = status.atom >= 0 ? labels.describe(status.atom) : "an atom";
  std::string hint =
      "likely causes are overlapping atoms (minimise first), too long a time step, coupling that is too strong for an "
      "unequilibrated system, or a fault in the topology";
  std::string what;
  if (const Registry::Explanation* own = registry.explanation(status.trouble)) {
    return {ErrorKind::input, format_arguments(own->what, fmt::make_format_args(atom)), own->hint};
  }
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
      hint =
          "a FENE bond has a greatest length, and an arm of an angle or dihedral may span half of the box's narrowest "
          "width; other " +
          hint;
      break;
    case trouble_exclusion_too_far:
      what = text("{} and {} exclude each other and are perturbed, but are further apart than the cut-off", atom,
                  labels.describe(status.partner));
      hint = "a reaction field has no value for such charges: use PME, a longer cut-off, or couple-intramol = yes";
      break;
    default:
      what = status.atom >= 0 ? text("the force on {} is huge or not a number", atom)
                              : "the energy or the pressure is huge or not a number";
  }
  return {ErrorKind::input, what, hint};
}

BlowUp explain_trouble(const System& system, const Registry& registry, const Status& status, State before) {
  const Error cause = describe_trouble(system, registry, status);
  const std::string message =
      text("the simulation blew up at step {}: {}", before.step + status.step_offset, cause.what());
  return {message, cause.hint(), std::move(before)};
}

std::string describe_turn(const System& system, const ConstraintParams& params, const Turn& turn,
                          std::int64_t first_step) {
  const AtomLabels labels(system);
  const auto [first, second] = std::minmax(turn.first_atom, turn.second_atom);
  return text(
      "LINCS WARNING: the bond of {} and {} turned by {:.0f} degrees in step {}, and lincs-warnangle is {:g}; the "
      "time step may be too long",
      labels.describe(first), labels.describe(second), std::acos(std::max(turn.cosine, -1.0F)) * 180 / std::numbers::pi,
      first_step + turn.step_offset, params.lincs_warn_angle);
}

}  // namespace octomd
