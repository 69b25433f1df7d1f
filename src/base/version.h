#pragma once

namespace octomd {

/// The release, as major.minor.patch.
const char* version();

}  // namespace octomd
