#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/flags.h"
#include "device/device.h"
#include "engine/simulation.h"
#include "ensemble/placement.h"

// The flags that all commands which simulate have in common.
namespace octomd {

/// `own`, followed by the flags that choose the device and tune the engine, and by -h.
std::vector<Flag> with_engine_flags(std::vector<Flag> own);

bool asks_for_help(const Flags& flags);

bool may_use_gpus(const Flags& flags);

/// How many GPUs -gpu_id names for one simulation to share, or else 1. A GPU counts each time that it is named.
int named_gpu_count(const Flags& flags);

/// `notes` gets a line for each wish that is not met to the letter.
std::unique_ptr<Device> open_chosen_device(const Flags& flags, std::vector<std::string>& notes,
                                           const Placement& placement = {});

EngineOptions engine_options(const Flags& flags);

/// The flag's value, if it is given. Throws a usage Error if that is outside [low, high].
std::optional<std::int64_t> integer_in_range(const Flags& flags, std::string_view name, std::int64_t low,
                                             std::int64_t high);

/// The name as it is if it ends in the extension, or else with the extension added.
std::filesystem::path with_extension(const std::string& name, std::string_view extension);

}  // namespace octomd
