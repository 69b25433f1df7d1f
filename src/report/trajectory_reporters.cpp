#include "report/trajectory_reporters.h"

#include "base/error.h"
#include "base/text.h"
#include "formats/trr.h"
#include "formats/xtc.h"
#include "model/atom_labels.h"

namespace octomd {

FrameFields TrrReporter::needs(StepPlace place) const {
  // Which of its steps steepest descent accepts is not known ahead, so each is taken as if it were due.
  if (schedule_.is_steepest_descent) place.step = 0;
  FrameFields fields = schedule_.trr(place);
  // The lambda state comes with them.
  fields.energies = fields.any() && params_.free_energy && params_.free_energy->moves;
  return fields;
}

void TrrReporter::report(const Frame& frame) {
  StepPlace place = frame.place;
  if (schedule_.is_steepest_descent) place.step = ++accepted_steps_;
  const FrameFields fields = schedule_.trr(place);
  if (!fields.any()) return;
  FrameView view{.step = frame.place.step,
                 .time = frame.time,
                 .box = frame.box,
                 .lambda = lambda_value(params_, LambdaKind::general, static_cast<double>(frame.place.step),
                                        lambda_state(params_, frame))};
  if (fields.positions) view.positions = frame.positions;
  if (fields.velocities) view.velocities = frame.velocities;
  if (fields.forces) view.forces = frame.forces;
  file_.append(encode_trr_frame(view));
}

XtcReporter::XtcReporter(OutputFile& file, const OutputSchedule& schedule, const System& system)
    : file_(file), schedule_(schedule), system_(system) {
  const Groups& groups = system.groups(GroupKind::compressed_output);
  const int atom_count = system.atom_count();
  for (AtomId atom = 0; atom < atom_count; ++atom) {
    if (groups.of(atom) == 0) atoms_.push_back(atom);
  }
}

void XtcReporter::report(const Frame& frame) {
  positions_.clear();
  for (const AtomId atom : atoms_) positions_.push_back(frame.positions[atom]);
  const double precision = schedule_.intervals.compressed_precision;
  if (const auto misfit = find_xtc_misfit(positions_, precision)) {
    throw Error(ErrorKind::io,
                text("cannot write step {} to {}: {} {}", frame.place.step, file_.path().string(),
                     AtomLabels(system_).describe(atoms_[misfit->atom]), misfit->problem),
                "if the atom should be there, lower compressed-x-precision or write positions with nstxout");
  }
  file_.append(encode_xtc_frame(
      {.step = frame.place.step, .time = frame.time, .box = frame.box, .positions = positions_}, precision));
}

}  // namespace octomd
