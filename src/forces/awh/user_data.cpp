#include "forces/awh/user_data.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "forces/awh/settings.h"
#include "formats/xvg_reader.h"
#include "model/require.h"

namespace octomd::awh {
namespace {

/// For each index along the axis, the nearest of the file's values, as a multiple of `stride` rows.
std::vector<std::size_t> nearest_rows(const AwhShape& shape, int d, const std::vector<double>& values,
                                      std::size_t stride, const std::string& file) {
  const AwhAxis& axis = shape.axes[d];
  const double gap = values.size() > 1 ? std::abs(within_period(&shape, d, values[1] - values[0])) : axis.spacing;
  std::vector<std::size_t> rows;
  for (int index = 0; index < axis.count; ++index) {
    const auto distance = [&](double value) { return std::abs(deviation_from(&shape, d, index * axis.stride, value)); };
    const auto nearest = std::ranges::min_element(values, {}, distance);
    require(distance(*nearest) <= 0.501 * std::max(gap, axis.spacing), "{} does not span the interval of its bias",
            file);
    rows.push_back((nearest - values.begin()) * stride);
  }
  return rows;
}

void read_bias(const std::filesystem::path& path, const RunParams& params, const AwhShape& shape, AwhBias& bias) {
  const std::vector<std::vector<double>> rows = read_xvg_rows(path);
  const std::string file = path.string();
  const std::size_t axes = shape.axis_count, columns = rows.empty() ? 0 : rows[0].size();
  require(columns == axes + 2 || columns >= axes + 5,
          "{} has {} columns, but needs the {} coordinates, the PMF and the target, or all that `gmx awh -more` writes",
          file, columns, axes);
  const std::size_t target_column = columns == axes + 2 ? axes + 1 : axes + 4;

  std::vector<std::vector<std::size_t>> row_of(axes);
  std::size_t stride = 1;
  for (int d = shape.axis_count - 1; d >= 0; --d) {
    std::set<double> distinct;
    for (const auto& row : rows) distinct.insert(row[d]);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      require(rows[k][d] == rows[k / stride % distinct.size() * stride][d] &&
                  rows.size() % (stride * distinct.size()) == 0 && (d > 0 || rows.size() == stride * distinct.size()),
              "the rows of {} are no whole grid whose last coordinate runs fastest", file);
    }
    std::vector<double> values(distinct.size());
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] = rows[k * stride][d] / AwhParams::unit(params, bias.dimensions[d]);
    row_of[d] = nearest_rows(shape, d, values, stride, file);
    stride *= values.size();
  }

  bias.user_profile.clear();
  bias.user_target.clear();
  for (int point = 0; point < shape.point_count; ++point) {
    std::size_t row = 0;
    for (int d = 0; d < shape.axis_count; ++d) row += row_of[d][index_along(&shape, d, point)];
    const double profile = rows[row][axes], target = rows[row][target_column];
    require(std::abs(profile) <= 700 && target >= 0 && fits_float(target),
            "{} has a PMF beyond 700 kT, or a negative target, in row {}", file, row + 1);
    bias.user_profile.push_back(profile);
    bias.user_target.push_back(target);
  }
  require(std::ranges::max(bias.user_target) > 0, "the target in {} is zero everywhere", file);
}

}  // namespace

void read_user_data(const std::filesystem::path& path, RunParams& params) {
  auto* settings = params.modules.find<AwhParams>();
  for (int index = 0; settings != nullptr && index < std::ssize(settings->biases); ++index) {
    if (!settings->biases[index].has_user_data) continue;
    std::filesystem::path own = path;
    if (settings->biases.size() > 1)
      own.replace_filename(text("{}{}{}", path.stem().string(), index, path.extension().string()));
    read_bias(own, params, settings->shape(params, index), settings->biases[index]);
  }
}

}  // namespace octomd::awh
