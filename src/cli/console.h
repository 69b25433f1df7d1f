#pragma once

#include <cstdio>
#include <string_view>

namespace octomd {

/// For results. A run must not end because nobody listens, so neither of these reports a failure.
inline void print(std::string_view lines) { static_cast<void>(std::fwrite(lines.data(), 1, lines.size(), stdout)); }

/// For progress and errors, which go where GROMACS puts them.
inline void say(std::string_view lines) { static_cast<void>(std::fwrite(lines.data(), 1, lines.size(), stderr)); }

}  // namespace octomd
