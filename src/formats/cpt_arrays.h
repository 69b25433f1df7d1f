#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/xdr_reader.h"
#include "formats/xdr_writer.h"

namespace octomd::cpt {

/// An array is stored as its size, one of these, and its elements.
enum class ElementType : std::uint8_t { int32, float32, float64 };

void write_array(XdrWriter& out, ElementType type, std::span<const double> values);

/// Fails unless it has so many finite elements, of whichever type.
std::vector<double> read_array(XdrReader& in, std::int64_t size);

}  // namespace octomd::cpt
