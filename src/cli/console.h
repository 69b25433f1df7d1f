#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace octomd {

/// For results. A run must not end because nobody listens, so neither of these reports a failure.
inline void print(std::string_view lines) { static_cast<void>(std::fwrite(lines.data(), 1, lines.size(), stdout)); }

/// What each line starts with that this thread says, if several simulations share the terminal.
inline thread_local std::string speaker;

/// For progress and errors, which go where GROMACS puts them.
inline void say(std::string_view lines) {
  std::string signed_lines;
  for (char previous = '\n'; const char letter : lines) {
    if ((previous == '\n' || previous == '\r') && letter != '\n' && letter != '\r') signed_lines += speaker;
    signed_lines += previous = letter;
  }
  static_cast<void>(std::fwrite(signed_lines.data(), 1, signed_lines.size(), stderr));
}

}  // namespace octomd
