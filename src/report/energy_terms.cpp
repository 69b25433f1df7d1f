#include "report/energy_terms.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

namespace octomd {
namespace {

/// The sections of a file, in order. The integrator gives its own terms in the right order, but the force terms
/// give theirs at the end.
enum class Section : std::uint8_t { leading, group_pairs, group_coupling, own };

/// GROMACS has no such term, so it comes last and changes no other term's number.
bool is_own_term(std::string_view name) { return name == "External"; }

constexpr std::array<std::string_view, 4> pair_parts = {"Coul-SR", "LJ-SR", "Coul-14", "LJ-14"};

class Order {
 public:
  explicit Order(std::span<const Observable> observables) {
    for (std::size_t index = 0; index < observables.size(); ++index) indices_.emplace(observables[index].name, index);
  }

  /// Terms are sorted by section, then by the index of the term that they belong with, then by their side of it.
  std::tuple<Section, std::size_t, std::ptrdiff_t> key(std::string_view name) const {
    if (is_own_term(name)) return {Section::own, index_of(name), 0};
    if (name == "D.R.Viol. (nm)") return {Section::leading, index_of("Dis. Rest."), 1};
    if (name == "Pres. DC") return {Section::leading, index_of("Pressure"), -1};
    // A rerun has no pressure.
    if (name.ends_with("/dl"))
      return {Section::leading, index_of(indices_.contains("Pressure") ? "Pressure" : "Potential"), 1};
    const std::string_view part = name.substr(0, name.find(':'));
    if (const auto* found = std::ranges::find(pair_parts, part); found != pair_parts.end() && part != name) {
      const std::string first_part = std::string(pair_parts.front()).append(name.substr(part.size()));
      return {Section::group_pairs, index_of(first_part), found - pair_parts.begin()};
    }
    const bool is_of_a_group = std::ranges::any_of(std::array{"T-", "Lamb-", "Xi-", "vXi-"},
                                                   [&](const char* start) { return name.starts_with(start); });
    return {is_of_a_group ? Section::group_coupling : Section::leading, index_of(name), 0};
  }

 private:
  /// A term that is missing counts as the last.
  std::size_t index_of(std::string_view name) const {
    const auto found = indices_.find(name);
    return found == indices_.end() ? indices_.size() : found->second;
  }

  std::map<std::string_view, std::size_t> indices_;
};

}  // namespace

std::vector<Observable> energy_file_terms(std::span<const Observable> observables, bool with_chain_variables) {
  std::vector<Observable> terms(observables.begin(), observables.end());
  // Differences to other lambda states are samples of their own, not terms.
  std::erase_if(terms, [&](const Observable& term) {
    const bool is_of_a_chain = term.name.starts_with("Xi-") || term.name.starts_with("vXi-");
    return term.name.starts_with("dH to state ") || (is_of_a_chain && !with_chain_variables);
  });
  const Order order(observables);
  std::ranges::stable_sort(terms, {}, [&](const Observable& term) { return order.key(term.name); });
  return terms;
}

std::vector<Observable> main_terms(std::span<const Observable> file_terms) {
  const auto end = std::ranges::find_if(file_terms, [](const Observable& term) {
    return term.name.starts_with("Box-") || term.name.starts_with("Vir-") || term.name.starts_with("Mu-") ||
           term.name.find(':') != std::string::npos;
  });
  std::vector<Observable> terms(file_terms.begin(), end);
  std::copy_if(end, file_terms.end(), std::back_inserter(terms),
               [](const Observable& term) { return is_own_term(term.name); });
  return terms;
}

const Observable* first_unwritable(std::span<const Observable> observables) {
  const auto found = std::ranges::find_if_not(
      observables, [](const Observable& term) { return std::abs(term.value) <= std::numeric_limits<float>::max(); });
  return found == observables.end() ? nullptr : &*found;
}

}  // namespace octomd
