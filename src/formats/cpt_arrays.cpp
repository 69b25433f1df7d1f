#include "formats/cpt_arrays.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"

namespace octomd::cpt {

void write_array(XdrWriter& out, ElementType type, std::span<const double> values) {
  out.int32(static_cast<std::int32_t>(values.size()));
  out.int32(static_cast<std::int32_t>(type));
  for (const double value : values) {
    if (type == ElementType::int32)
      out.int32(static_cast<std::int32_t>(std::min<double>(value, std::numeric_limits<std::int32_t>::max())));
    if (type == ElementType::float32) out.float32(value);
    if (type == ElementType::float64) out.float64(value);
  }
}

std::vector<double> read_array(XdrReader& in, std::int64_t size) {
  if (const std::int64_t found = in.uint32(); found != size)
    in.fail(text("an array has {} values in place of {}", found, size));
  const std::uint32_t type = in.uint32();
  if (type > static_cast<int>(ElementType::float64)) in.fail("an array does not hold numbers");
  in.set_double_precision(type == static_cast<int>(ElementType::float64));
  in.expect(size, in.real_size());
  std::vector<double> values(size);
  for (double& value : values) {
    value = type == static_cast<int>(ElementType::int32) ? in.int32() : in.real();
    if (!std::isfinite(value)) in.fail("a value is not finite");
  }
  return values;
}

}  // namespace octomd::cpt
