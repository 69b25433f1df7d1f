#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/text.h"
#include "base/vec3.h"

// The lines in which a log lists the input's parameters, laid out as GROMACS's.
namespace octomd {

template <typename Value>
std::string option_line(std::string_view option, const Value& value, int indent = 3) {
  const std::string start = text("{:{}}{:<{}} = ", "", indent, option, 33 - indent);
  if constexpr (std::is_floating_point_v<Value>) {
    return start + text("{:g}\n", value);
  } else {
    return start + text("{}\n", value);
  }
}

inline std::string vector_line(std::string_view name, Vec3 value) {
  return text("      {}={{{:12.5e}, {:12.5e}, {:12.5e}}}\n", name, value.x, value.y, value.z);
}

/// `words` names the values of the enumeration that an .mdp file can ask for.
template <typename Enum>
std::string_view word_for(Enum value, std::initializer_list<std::string_view> words) {
  const auto index = static_cast<std::size_t>(value);
  return index < words.size() ? words.begin()[index] : "other";
}

inline std::string yes_or_no(const std::array<bool, 3>& axes) {
  return text("{} {} {}", axes[0] ? 'Y' : 'N', axes[1] ? 'Y' : 'N', axes[2] ? 'Y' : 'N');
}

}  // namespace octomd
