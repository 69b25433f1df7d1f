#pragma once

#include <string>

#include "transport/peers.h"

namespace octomd {

/// Sends known patterns among all ranks in quick succession, as a step does. Throws if any does not arrive whole.
void check_exchanges(Peers& peers);

/// What a user can try if several devices do not work together.
std::string hint_for_devices(const Peers& peers);

}  // namespace octomd
