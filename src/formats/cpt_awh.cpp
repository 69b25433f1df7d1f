// The biases of AWH. One walk through the section serves the reader and the writer.
#include <algorithm>
#include <cmath>

#include "forces/awh/settings.h"
#include "formats/cpt_histories.h"
#include "formats/cpt_layout.h"

namespace octomd::cpt {
namespace {

struct BiasWriter {
  XdrWriter& out;

  void expect(int value) const { out.int32(value); }
  void int32(double value) const { out.int32(static_cast<std::int32_t>(value)); }
  void int64(double value) const { out.int64(static_cast<std::int64_t>(value)); }
  void real(double value) const { out.float64(value); }
};

struct BiasReader {
  XdrReader& in;

  void expect(int value) const {
    if (in.int32() != value) in.fail("its AWH biases have other grids than the input's");
  }
  void int32(double& value) const { value = in.int32(); }
  void int64(double& value) const { value = static_cast<double>(in.int64()); }
  void real(double& value) const {
    value = in.float64();
    if (!std::isfinite(value)) in.fail("a value is not finite");
  }
};

/// Each element of the tensor has a record, and the last one has what they share.
template <typename Stream>
void walk_friction_level(const Stream& stream, int axes, double* level) {
  using namespace awh;
  double* open = level + awh_block_forces;
  double* closed = open + axes;
  double* covariance = closed + axes;
  for (int row = 0; row < axes; ++row) {
    for (int column = 0; column <= row; ++column) {
      for (double* value : {level + awh_open_weight, level + awh_open_square_weight, open + row, open + column,
                            level + awh_closed_weight_square, level + awh_closed_square_weight, closed + row,
                            closed + column, level + awh_block_length}) {
        stream.real(*value);
      }
      stream.int32(level[awh_open_block]);
      stream.real(*covariance++);
    }
  }
}

/// In place of the missed updates, `state` has the number of the last that each point got.
template <typename Stream>
void walk_bias(const Stream& stream, const awh::AwhShape& shape, int version, std::vector<double>& state) {
  using namespace awh;
  stream.int32(state[awh_is_initial]);
  stream.int32(state[awh_awaits_even_histogram]);
  stream.real(state[awh_histogram_size]);
  stream.expect(shape.point_count);
  const int last_column = version >= first_with_local_weights ? awh_own_weight : awh_total_visits;
  for (int point = 0; point < shape.point_count; ++point) {
    for (int which = 0; which <= last_column; ++which) {
      double& value = column(shape, state, which)[point];
      which == awh_missed_updates ? stream.int64(value) : stream.real(value);
    }
  }
  stream.int32(state[awh_umbrella_point]);
  // The corners of the part of the grid that may have pending samples.
  for (double corner : {0.0, shape.point_count - 1.0}) stream.int32(corner);
  stream.real(state[awh_log_sample_weight]);
  stream.real(state[awh_log_sample_weight_at_covering]);
  stream.int64(state[awh_updates]);
  for (const int size : {shape.point_count, tensor_size(&shape), int{awh_block_levels}}) stream.expect(size);
  for (int k = 0; k < shape.point_count * awh_block_levels; ++k)
    walk_friction_level(stream, shape.axis_count, &state[level_start(&shape, 0, k)]);
}

/// It is its own inverse.
void swap_missed_and_last_updates(const awh::AwhShape& shape, std::vector<double>& state) {
  for (double& value : column(shape, state, awh::awh_missed_updates)) value = state[awh::awh_updates] - value;
}

}  // namespace

std::uint32_t awh_bits(const State& state) {
  return state.modules.contains(AwhParams::state_name(0)) ? all_awh_bits : 0;
}

void write_awh(const State& state, const RunParams& params, int version, XdrWriter& out) {
  const AwhParams& settings = *params.modules.find<AwhParams>();
  out.int32(static_cast<std::int32_t>(settings.biases.size()));
  double offset = 0;
  for (int bias = 0; bias < std::ssize(settings.biases); ++bias) {
    const awh::AwhShape shape = settings.shape(params, bias);
    std::vector<double> values = state.modules.at(AwhParams::state_name(bias)).values;
    swap_missed_and_last_updates(shape, values);
    walk_bias(BiasWriter{out}, shape, version, values);
    offset += values[awh::awh_energy_offset];
  }
  out.float64(offset);
}

void read_awh(XdrReader& in, const RunParams& params, int version, State& state) {
  using namespace awh;
  const auto* settings = params.modules.find<AwhParams>();
  if (settings == nullptr || settings->biases.empty()) in.fail("it has AWH biases, and the input has none");
  const BiasReader reader{in};
  reader.expect(static_cast<int>(settings->biases.size()));
  for (int bias = 0; bias < std::ssize(settings->biases); ++bias) {
    const AwhShape shape = settings->shape(params, bias);
    std::vector<double> values(state_size(shape));
    walk_bias(reader, shape, version, values);
    swap_missed_and_last_updates(shape, values);
    const auto [fewest, most] = std::ranges::minmax(column(shape, values, awh_missed_updates));
    if (values[awh_umbrella_point] < 0 || values[awh_umbrella_point] >= shape.point_count ||
        !(values[awh_histogram_size] > 0) || fewest < 0 || most > std::min(static_cast<double>(state.step), 1e9)) {
      in.fail("an AWH bias is not valid");
    }
    state.modules[AwhParams::state_name(bias)] = {values};
  }
  reader.real(state.modules[AwhParams::state_name(0)].values[awh_energy_offset]);
}

}  // namespace octomd::cpt
