#include "formats/edr.h"

#include "formats/edr_layout.h"
#include "formats/xdr_writer.h"

namespace octomd {
namespace {

constexpr double frame_marker = -2e10;  // No time is that low, and the oldest frames started with their time.

void write_layout(XdrWriter& out, const EdrBlock& block) {
  out.int32(block.id);
  out.int32(static_cast<std::int32_t>(block.arrays.size()));
  for (const EdrArray& array : block.arrays) {
    out.int32(static_cast<std::int32_t>(array.type));
    out.int32(static_cast<std::int32_t>(array.values.size()));
  }
}

void write_values(XdrWriter& out, const EdrBlock& block) {
  for (const EdrArray& array : block.arrays) {
    for (const double value : array.values) {
      if (array.type == EdrArray::Type::int32) out.int32(static_cast<std::int32_t>(value));
      if (array.type == EdrArray::Type::float32) out.float32(value);
      if (array.type == EdrArray::Type::float64) out.float64(value);
    }
  }
}

}  // namespace

std::string encode_edr_header(std::span<const Observable> terms) {
  XdrWriter out;
  out.int32(edr::file_magic);
  out.int32(edr::format_version);
  out.int32(static_cast<std::int32_t>(terms.size()));
  for (const Observable& term : terms) {
    out.string(term.name);
    out.string(term.unit);
  }
  return out.take();
}

std::string encode_edr_frame(std::int64_t step, double time, double time_step, std::span<const double> values,
                             const EnergySums& sums, std::span<const EdrBlock> blocks) {
  const bool has_sums = sums.samples > 1;
  XdrWriter out;
  out.float32(frame_marker);
  out.int32(edr::frame_magic);
  out.int32(edr::format_version);
  out.float64(time);
  out.int64(step);
  out.int32(has_sums ? static_cast<std::int32_t>(sums.samples) : 0);
  out.int64(sums.steps);
  out.float64(time_step);
  out.int32(static_cast<std::int32_t>(values.size()));
  out.int32(0);  // Unused.
  out.int32(static_cast<std::int32_t>(blocks.size()));
  for (const EdrBlock& block : blocks) write_layout(out, block);
  out.int32(static_cast<std::int32_t>(4 * sizeof(float) * values.size()));  // GROMACS tells the precision by this.
  out.int64(0);                                                             // Unused.
  for (std::size_t term = 0; term < values.size(); ++term) {
    out.float32(values[term]);
    if (has_sums) {
      out.float32(sums.squared_deviations[term]);
      out.float32(sums.sums[term]);
    }
  }
  for (const EdrBlock& block : blocks) write_values(out, block);
  return out.take();
}

}  // namespace octomd
