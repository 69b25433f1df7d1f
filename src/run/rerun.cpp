#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "dynamics/pressure.h"
#include "engine/evaluator.h"
#include "engine/tuning.h"
#include "forces/nonbonded/kernel_choice.h"
#include "forces/nonbonded/nonbonded.h"
#include "formats/trajectory_reader.h"
#include "model/atom_labels.h"
#include "model/check.h"
#include "model/perturbation.h"
#include "report/energy_terms.h"
#include "run/run.h"

namespace octomd {
namespace {

bool is_finite(Vec3f vector) { return std::isfinite(vector.x + vector.y + vector.z); }

class Rerun {
 public:
  Rerun(Job& job, const std::filesystem::path& path)
      : job_(job), system_(job.input.system), params_(job.input.params), name_(path.string()), reader_(path) {
    if (std::error_code ignored; job.outputs && OutputSchedule(RunKind::rerun, params_, false).has_trr() &&
                                 std::filesystem::equivalent(path, job.outputs->options().names.trr, ignored)) {
      throw Error(ErrorKind::usage, text("the rerun would write to its own input, {}", name_),
                  "name another file with -o");
    }
    system_.for_each_atom([&](const Atom& atom, AtomId /*id*/) {
      mass_ += at_initial_lambda(params_, LambdaKind::mass, atom.a.mass, atom.b.mass);
    });
  }

  bool run() {
    std::optional<TrajectoryFrame> input = reader_.next();
    if (!input) throw Error(ErrorKind::input, text("{} has no frame with positions", name_));
    check(*input);
    const State first{.step = params_.first_step, .box = input->box, .positions = input->positions};
    const auto tiles = choose_tiles(*job_.device, job_.options.engine.pair_kernel);
    Evaluator evaluator(*job_.device, system_, params_, first, tiles, job_.host_forces(RunKind::rerun));
    if (job_.outputs) job_.start_files({text("Rerun of {}", name_), describe_pair_kernel(tiles)});

    const Stopwatch clock;
    std::optional<std::string> reason_to_stop;
    while (input && !reason_to_stop) {
      const Frame frame = evaluate(evaluator, std::move(*input));
      report(frame);
      job_.supervisor.note_progress(
          frame.place.step, [&] { return text("frame {}", frames_done_); }, false);
      input = job_.plumed && job_.plumed->has_ended_run() ? std::nullopt : reader_.next();
      if (!input) break;
      check(*input);
      reason_to_stop = job_.reason_to_stop();
    }
    if (job_.outputs) job_.outputs->log_averages();
    if (reason_to_stop) job_.announce(text("{}, so the rerun stops\n", *reason_to_stop));
    job_.announce(text("Frames evaluated: {}, in {:.3f} s\n", frames_done_, clock.seconds()));
    return !reason_to_stop;
  }

 private:
  [[noreturn]] void refuse(const std::string& problem, std::string hint = {}) const {
    throw Error(ErrorKind::input, text("frame {} of {} {}", frames_done_ + 1, name_, problem), std::move(hint));
  }

  void check(const TrajectoryFrame& input) const {
    if (std::ssize(input.positions) != system_.atom_count()) {
      refuse(text("has {} atoms, but {} has {}", input.positions.size(), job_.options.input.string(),
                  system_.atom_count()),
             "for a trajectory of some of the atoms, make a matching .tpr with `gmx convert-tpr -n`");
    }
    const Box& box = input.box;
    if (!std::ranges::all_of(box, [](Vec3 row) { return is_finite(narrow(row)); }) ||
        !(std::min({box[0].x, box[1].y, box[2].z}) > 0)) {
      refuse("has no box");
    }
    if (box[0].y != 0 || box[0].z != 0 || box[1].z != 0) refuse("has a box whose first two vectors are rotated");
    const double cutoff = pair_cutoff(params_.nonbonded);
    if (const double longest = longest_cutoff(box, params_.periodic_z); longest < cutoff) {
      refuse(text("has a box that allows a cut-off of {:.4g} nm at most, not {:g} nm", longest, cutoff));
    }
    if (const auto atom = first_non_finite(input.positions)) refuse(text("has no finite position for {}", *atom));
  }

  std::optional<std::string> first_non_finite(const std::vector<Vec3f>& vectors) const {
    const auto found = std::ranges::find_if_not(vectors, is_finite);
    if (found == vectors.end()) return std::nullopt;
    return AtomLabels(system_).describe(static_cast<AtomId>(found - vectors.begin()));
  }

  Frame evaluate(Evaluator& evaluator, TrajectoryFrame input) {
    const std::int64_t step = input.step.value_or(params_.first_step + frames_done_);
    Frame frame{.place = {.step = step, .is_first = frames_done_ == 0},
                .time = input.time.value_or(static_cast<double>(step)),
                .box = input.box};
    State state{.box = input.box, .positions = std::move(input.positions)};
    evaluator.load(state, step);
    const std::vector<double> ledger = evaluator.evaluate();

    frame.energies = evaluator.potential_energies(Record(ledger));
    if (params_.changes_box()) observe_box_size(frame.box, mass_, params_, frame.energies);
    for (Observable& term : evaluator.extra_energies(Record(ledger))) frame.energies.push_back(std::move(term));
    std::erase_if(frame.energies, [](const Observable& term) { return term.unit == "bar"; });  // There is no pressure.
    evaluator.sample(Record(ledger), frame);
    frame.positions = std::move(state.positions);
    frame.forces = evaluator.domain().read_forces();
    if (const auto atom = first_non_finite(frame.forces)) {
      refuse(text("gives no finite force on {}", *atom), "it probably overlaps another atom");
    }
    if (const Observable* term = first_unwritable(frame.energies)) {
      refuse(text("gives no finite value for '{}'", term->name), "two of its atoms probably overlap");
    }
    ++frames_done_;
    return frame;
  }

  void report(const Frame& frame) const {
    for (Reporter* reporter : job_.reporters()) {
      if (reporter->needs(frame.place).any()) reporter->report(frame);
    }
  }

  Job& job_;
  const System& system_;
  const RunParams& params_;
  std::string name_;
  TrajectoryReader reader_;
  double mass_ = 0;
  std::int64_t frames_done_ = 0;
};

}  // namespace

bool run_rerun(Job& job, const std::filesystem::path& trajectory) { return Rerun(job, trajectory).run(); }

}  // namespace octomd
