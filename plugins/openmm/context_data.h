#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>

#include "engine.h"
#include "openmm/internal/ContextImpl.h"

namespace octomd_openmm {

/// What an integrator asks of a step.
struct Motion {
  double time_step = 0, constraint_tolerance = 0;
  int groups = -1;
  double temperature = 0, friction = 0;
  int chain_length = 0;  ///< Of a Nose-Hoover thermostat, whose collision frequency is then the friction.
  const OpenMM::Force* barostat = nullptr;
  int barostat_interval = 0;

  friend bool operator==(const Motion&, const Motion&) = default;
};

/// What the platform keeps for a Context.
///
/// The state lives on the host, as for the Reference platform, whose kernels can therefore serve all that is seldom
/// done. Steps are only counted, and forces only noted, until something needs them.
class ContextData : public HostState {
 public:
  ContextData(OpenMM::ContextImpl& context, std::map<std::string, std::string> properties);
  static ContextData& of(const OpenMM::ContextImpl& context);

  const std::string& property(const std::string& name);

  const Blueprint& blueprint() const { return blueprint_; }
  /// The counted steps are taken first, and the engines are dropped.
  Blueprint& blueprint_to_change();
  void set_com_removal(int interval) { com_interval_ = interval; }
  /// The noise follows from all seeds together. 0 asks for a random one.
  void add_seed(int seed);

  /// For an integrator that octomd does not have. The Reference platform's kernels then take each step.
  void take_steps_on_host() { steps_on_host_ = true; }
  bool steps_on_host() const { return steps_on_host_; }
  bool can_move_volume() const;
  /// It holds for the next step that is counted.
  void ask_for_volume_moves(const OpenMM::Force& barostat, int interval) { asked_moves_ = {&barostat, interval}; }

  const Chain& chain();
  void set_chain(Chain chain);

  void count_step(Motion motion);
  /// Takes the counted steps, so that the host's state is the present one.
  void catch_up();

  /// Returns the energy.
  double evaluate(int groups, bool with_forces);
  /// An integrator asks for forces before each step, and never reads them.
  void promise_forces(int groups) { promised_groups_ = groups; }
  void deliver_forces();
  /// Those by the global parameters, for the force groups of the latest evaluation.
  void compute_derivatives();

  /// The random numbers' place in a checkpoint. Loading drops the counted steps.
  void save(std::ostream& stream) const;
  void load(std::istream& stream);

 private:
  octomd::Options motion_options() const;
  void build_mover();
  void change_motion(const Motion& motion);
  double compute_host_forces(int groups) const;
  void set_parameters(const Parameters& values);
  void drop_engines_if_parameters_changed();

  OpenMM::ContextImpl* context_;
  std::map<std::string, std::string> properties_;
  octomd::Options device_;
  Blueprint blueprint_;
  int com_interval_ = 0;
  bool steps_on_host_ = false;
  std::pair<const OpenMM::Force*, int> asked_moves_;
  Chain chain_;
  struct {
    std::int64_t seed = 1;
    std::int64_t step = 0;  ///< Unlike the Context's, it is never set back, which would repeat the noise.
  } noise_;

  Parameters built_parameters_;
  std::map<int, Engine> evaluators_;  ///< By their force groups.
  std::optional<int> promised_groups_;
  std::unique_ptr<Engine> mover_;
  Motion motion_;
  octomd::Options built_barostat_;
  Parameters step_parameters_;  ///< As they were when the steps were counted.
  int counted_steps_ = 0, most_counted_steps_ = 0;
};

}  // namespace octomd_openmm
