#pragma once

#include <optional>
#include <string_view>

namespace octomd {

/// From now on SIGTERM and SIGINT ask the run to stop, and the third of them ends the process at once. A file size
/// limit or a closed pipe makes a write fail instead of killing the process. Call it before any thread is started.
void watch_signals();

/// The name of the signal that asked the run to stop, if one has.
std::optional<std::string_view> stop_signal();

}  // namespace octomd
