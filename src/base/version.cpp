#include "base/version.h"

namespace octomd {

const char* version() { return OCTOMD_VERSION; }

}  // namespace octomd
