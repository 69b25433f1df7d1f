// What an expanded ensemble has learnt.
#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/text.h"
#include "forces/expanded_ensemble/settings.h"
#include "formats/cpt_arrays.h"
#include "formats/cpt_histories.h"
#include "formats/cpt_layout.h"

namespace octomd::cpt {
namespace {

using namespace expanded;

constexpr const char* element_key = "ExpandedEnsembleElement";

struct WeightField {
  const char* key;
  int first, size;
  ElementType type;
  bool is_present;
};

/// In the order of the bits.
std::vector<WeightField> weight_fields(const ExpandedRules& rules, int version) {
  const int n = rules.count;
  const bool has_histogram = is_wang_landau(rules.weighting) != 0,
             has_acceptances = rules.weighting != weights_fixed && !has_histogram;
  const bool has_two_counts = version >= first_with_local_weights;
  std::vector<WeightField> fields{{"bEquil", expanded_is_settled, 1, ElementType::int32, true}};
  const auto add_row = [&](const char* key, int row, bool is_present, ElementType type = ElementType::float32) {
    fields.push_back({key, expanded_row(n, row), n, type, is_present});
  };
  const auto add_table = [&](const char* key, int table, bool is_present) {
    fields.push_back({key, expanded_table(n, table), n * n, ElementType::float32, is_present});
  };
  add_row(has_two_counts ? "numSamplesAtLambdaForStatistics" : "n_at_lam", expanded_samples, true, ElementType::int32);
  if (has_two_counts) add_row("numSamplesAtLambdaForEquilibration", expanded_visits, true, ElementType::int32);
  add_row("wl_histo", expanded_histogram, has_histogram);
  fields.push_back({"wl_delta", expanded_increment, 1, ElementType::float32, has_histogram});
  add_row("sum_weights", expanded_weights, true);
  add_row("sum_dg", expanded_free_energies, true);
  add_row("sum_minvar", expanded_variance_weights, has_acceptances);
  add_row("sum_variance", expanded_errors, has_acceptances);
  add_table("accum_p", expanded_up, has_acceptances);
  add_table("accum_m", expanded_down, has_acceptances);
  add_table("accum_p2", expanded_up_squares, has_acceptances);
  add_table("accum_m2", expanded_down_squares, has_acceptances);
  add_table("Tij", expanded_expected_moves, true);
  add_table("Tij_empirical", expanded_actual_moves, true);
  return fields;
}

template <typename Write>
void write_weight_fields(const State& state, const RunParams& params, int version, Write write) {
  const ExpandedParams& settings = *params.modules.find<ExpandedParams>();
  const auto entry = state.modules.find(ExpandedParams::state_name);
  const std::vector<double> values = entry != state.modules.end() ? entry->second.values : settings.first_state();
  for (const WeightField& field : weight_fields(settings.rules, version)) {
    if (field.is_present) write(field, std::span(values).subspan(field.first, field.size));
  }
}

template <typename Read>
void read_weight_fields(const RunParams& params, int version, State& state, Read read) {
  const ExpandedParams& settings = *params.modules.find<ExpandedParams>();
  std::vector<double> values = settings.first_state();
  for (const WeightField& field : weight_fields(settings.rules, version)) {
    if (field.is_present) std::ranges::copy(read(field), values.begin() + field.first);
  }
  const int n = settings.rules.count;
  if (version < first_with_local_weights)
    std::copy_n(values.begin() + expanded_row(n, expanded_samples), n,
                values.begin() + expanded_row(n, expanded_visits));
  state.modules[ExpandedParams::state_name] = {values};
}

/// Older files have a table row by row.
int array_count(const WeightField& field, const RunParams& params, int version) {
  const int n = params.modules.find<ExpandedParams>()->rules.count;
  return version < first_with_local_weights && field.size > n ? n : 1;
}

}  // namespace

std::uint32_t lambda_weight_bits(const RunParams& params, int version) {
  const auto* settings = params.modules.find<ExpandedParams>();
  if (settings == nullptr) return 0;
  std::uint32_t bits = 0;
  for (int bit = 0; const WeightField& field : weight_fields(settings->rules, version))
    bits |= (field.is_present ? 1U : 0U) << bit++;
  return bits;
}

void write_lambda_weights(const State& state, const RunParams& params, int version, XdrWriter& out) {
  write_weight_fields(state, params, version, [&](const WeightField& field, std::span<const double> values) {
    const std::size_t size = values.size() / array_count(field, params, version);
    for (; !values.empty(); values = values.subspan(size)) write_array(out, field.type, values.first(size));
  });
}

void read_lambda_weights(XdrReader& in, const RunParams& params, int version, State& state) {
  read_weight_fields(params, version, state, [&](const WeightField& field) {
    std::vector<double> values;
    while (std::ssize(values) < field.size)
      std::ranges::copy(read_array(in, field.size / array_count(field, params, version)), std::back_inserter(values));
    return values;
  });
}

void write_lambda_weights(const State& state, const RunParams& params, int version, TreeWriter& tree) {
  TreeWriter history;
  history.int32("df_history_t version", 0).int32("nlambda", params.modules.find<ExpandedParams>()->rules.count);
  write_weight_fields(state, params, version, [&](const WeightField& field, std::span<const double> values) {
    if (field.first == expanded_is_settled) {
      history.flag(field.key, values[0] != 0);
    } else if (field.first == expanded_increment) {
      history.float32(field.key, values[0]);
    } else if (field.type == ElementType::int32) {
      history.integers(field.key, values);
    } else {
      history.floats(field.key, values);
    }
  });
  tree.object(element_key, TreeWriter().int32(text("{} version", element_key), 0).object("dfhist", history));
}

void read_lambda_weights(const ValueTree& tree, const XdrReader& in, const RunParams& params, int version,
                         State& state) {
  read_weight_fields(params, version, state, [&](const WeightField& field) {
    const auto found = tree.numbers.find(text("/{}/dfhist/{}", element_key, field.key));
    if (found == tree.numbers.end() || std::ssize(found->second) != field.size ||
        !std::ranges::all_of(found->second, [](double value) { return std::isfinite(value); })) {
      in.fail(text("the expanded ensemble does not have {} finite values as '{}'", field.size, field.key));
    }
    return found->second;
  });
}

}  // namespace octomd::cpt
