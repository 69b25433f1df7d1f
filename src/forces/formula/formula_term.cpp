#include "forces/formula/formula_term.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace octomd {
namespace {

/// A kernel's argument must not be empty.
template <typename T>
Buffer<T> upload_padded(Device& device, std::vector<T> values) {
  values.emplace_back();
  return device.upload(values);
}

std::vector<Int2> marked_if_in_both(std::vector<int> own, std::vector<int> others) {
  std::ranges::sort(own);
  own.erase(std::unique(own.begin(), own.end()), own.end());
  std::ranges::sort(others);
  std::vector<Int2> entries;
  entries.reserve(own.size());
  for (const int atom : own) entries.push_back({atom, std::ranges::binary_search(others, atom) ? 1 : 0});
  return entries;
}

struct DeviceFormula {
  DeviceFormula(Device& device, const Formula& formula, int atom_count)
      : nodes(device.upload(formula.nodes)),
        table(upload_padded(device, formula.table)),
        parameters(upload_padded(device, formula.parameters)),
        parameters_each(formula.parameters_each),
        atoms_each(formula.atoms_each),
        cutoff(static_cast<float>(formula.cutoff)) {
    if (atoms_each > 0) {
      atoms = device.upload(formula.atoms);
      return;
    }
    firsts = device.upload(marked_if_in_both(formula.first_atoms, formula.second_atoms));
    seconds = device.upload(marked_if_in_both(formula.second_atoms, formula.first_atoms));
    std::vector<int> ends(atom_count + 1), partners(formula.exclusions.size());
    for (const int atom : formula.exclusions) ++ends[atom];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    // Filling each atom's run from its end leaves the starts.
    for (std::size_t k = 0; k < partners.size(); ++k)
      partners[--ends[formula.exclusions[k]]] = formula.exclusions[k ^ 1];
    exclusion_starts = device.upload(ends);
    exclusions = upload_padded(device, partners);
  }

  Buffer<FormulaNode> nodes;
  Buffer<float> table, parameters;
  int parameters_each, atoms_each;
  float cutoff;
  Buffer<int> atoms, exclusion_starts, exclusions;
  Buffer<Int2> firsts, seconds;
};

class FormulaTerm final : public ForceTerm {
 public:
  FormulaTerm(Domain& domain, const System& system, const RunParams& params)
      : domain_(&domain),
        energy_entry_(domain.registry.energy("External")),
        globals_(domain.registry.parameters(params, [](const RunParams& now) {
          std::vector<float> values(now.formula_globals.begin(), now.formula_globals.end());
          values.emplace_back();
          return values;
        })) {
    for (const Formula& formula : system.formulas) {
      formulas_.emplace_back(domain.device(), formula, domain.atom_count());
      for (const auto* atoms : {&formula.atoms, &formula.first_atoms, &formula.second_atoms})
        domain.registry.needs_atoms(*atoms);
    }
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    const Domain& domain = *domain_;
    Device& device = domain.device();
    const auto count = [](const auto& buffer) { return static_cast<int>(buffer.size()); };
    for (const DeviceFormula& formula : formulas_) {
      const auto launch = [&](const char* name, std::int64_t items, const auto&... more) {
        const auto room = static_cast<int>(std::bit_ceil(std::max<std::size_t>(formula.nodes.size(), 32)));
        Kernel& kernel = device.kernel({.file = "forces/formula/formula.kernel",
                                        .name = name,
                                        .options = KernelOptions().set("SIZE_NODES", room),
                                        .group_size = device.properties().group_size(64)});
        plan.launch_items(kernel, items, reads(formula.nodes), count(formula.nodes), reads(formula.table),
                          count(formula.table) - 1, reads(globals_), reads(formula.parameters), formula.parameters_each,
                          reads(domain.positions), reads(domain.slot_of_atom), reads(domain.box), adds_to(forces),
                          adds_to(domain.ledger.sums()), energy_entry_, static_cast<int>(step.energy || step.virial),
                          more...);
      };
      if (formula.atoms_each > 0) {
        const int terms = count(formula.atoms) / formula.atoms_each;
        launch("listed_formula", terms, reads(formula.atoms), formula.atoms_each, terms);
        continue;
      }
      // A work-item evaluates its pairs one after the other, so a GPU needs short runs.
      constexpr int most_runs = 64;
      const int firsts = count(formula.firsts), seconds = count(formula.seconds);
      const int length = device.is_cpu() ? firsts : std::max((firsts + most_runs - 1) / most_runs, 2);
      launch("pair_formula", std::int64_t{(firsts + length - 1) / length} * seconds, reads(formula.firsts), firsts,
             length, reads(formula.seconds), seconds, formula.cutoff, reads(formula.exclusion_starts),
             reads(formula.exclusions));
    }
  }

 private:
  Domain* domain_;
  int energy_entry_;
  Buffer<float> globals_;
  std::vector<DeviceFormula> formulas_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_formulas(Domain& domain, const System& system, const RunParams& params) {
  if (system.formulas.empty()) return nullptr;
  return std::make_unique<FormulaTerm>(domain, system, params);
}

}  // namespace octomd
