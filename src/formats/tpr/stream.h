#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/xdr_reader.h"

namespace octomd::tpr {

/// The format versions at which the layout changed.
enum Version : std::uint8_t {
  oldest = 103,
  several_ion_types = 105,
  no_adress = 106,
  pull_group_count = 107,
  no_twin_range = 108,
  one_centre_flag = 109,
  pull_provider = 110,
  module_tree = 111,
  awh_section = 112,
  no_implicit_solvent = 113,
  pull_previous_centre = 114,
  pull_averages = 116,
  module_data = 117,
  site_2fd = 118,
  packed_body = 119,
  excluded_group = 120,
  site_1 = 121,
  multiple_time_stepping = 122,
  no_acceleration = 123,
  pull_expression = 124,
  gapsys = 125,
  acceleration_again = 126,
  short_thole = 127,
  no_atom_types = 128,
  ensemble_temperature = 129,
  awh_growth_factor = 130,
  mass_repartitioning = 131,
  awh_metric_scaling = 132,
  pressure_tolerance = 133,
  restricted_b_states = 134,
  restraint_centre_groups = 135,
  histogram_counts = 136,
  neural_potential = 137,
  awh_histogram_tolerance = 138,
  newest = 138,
};

/// Reads a .tpr's values in either of its encodings, and collects what the model has no place for. Up to 2019 all is
/// XDR; since then the body is packed, with small values at their own size.
class Stream : public XdrReader {
 public:
  using XdrReader::XdrReader;

  void set_version(int version) { version_ = version; }
  void start_packed_body() { is_packed_ = true; }
  bool has(Version change) const { return version_ >= change; }

  /// The bytes taken by a value whose own size is `size`.
  std::size_t small_size(std::size_t size) const { return is_packed_ ? size : 4; }
  int uint8() { return static_cast<int>(unsigned_integer(small_size(1)) & 0xff); }
  int uint16() { return static_cast<int>(unsigned_integer(small_size(2)) & 0xffff); }
  bool flag() { return unsigned_integer(small_size(1)) != 0; }
  std::string name();
  /// grompp lets a negative number of steps between outputs through, and mdrun then goes by its magnitude.
  int interval();

  /// These fail on a value that is not finite.
  double number() { return finite(real()); }
  double precise_number() { return finite(float64()); }
  Vec3 number_triple() { return {number(), number(), number()}; }
  Matrix3 number_matrix() { return {number_triple(), number_triple(), number_triple()}; }
  double finite(double value) const;

  std::vector<int> integers(std::int64_t count);
  std::vector<double> numbers(std::int64_t count);

  /// Reads an index into `size` things.
  int index(std::size_t size, std::string_view what);

  /// Reads the value of an .mdp option, and returns its entry in `values`.
  std::string_view choice(std::string_view option, std::initializer_list<std::string_view> values) {
    return values.begin()[index(values.size(), option)];
  }

  /// Skips a field for each letter: i int, l 64-bit int, r real, d double, b flag.
  void skip_fields(std::string_view layout);

  void refuse(std::string what);
  void refuse(std::string_view option, std::string_view value);
  /// For a section that cannot be read past.
  [[noreturn]] void refuse_at_once(std::string_view what) const;
  std::vector<std::string> take_refusals() { return std::move(refusals_); }

  /// Notes a value for TprFile::idle_options, and returns it.
  double idle(std::string_view option, double value);
  void idle_word(std::string_view option, std::string_view value) { idle_options_.emplace_back(option, value); }
  auto take_idle_options() { return std::move(idle_options_); }

 private:
  int version_ = 0;
  bool is_packed_ = false;
  std::vector<std::string> refusals_;
  std::vector<std::pair<std::string, std::string>> idle_options_;
};

}  // namespace octomd::tpr
