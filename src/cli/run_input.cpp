#include "cli/run_input.h"

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "engine/simulation.h"

namespace octomd {

TprFile read_supported_input(const std::filesystem::path& path, std::vector<std::string> unsupported_flags) {
  std::vector<std::string> unsupported = std::move(unsupported_flags);
  TprFile input;
  // A missing input must not hide a flag that is refused.
  if (std::error_code ignored; unsupported.empty() || std::filesystem::exists(path, ignored)) {
    input = read_tpr(path);
    unsupported.insert(unsupported.end(), input.unsupported.begin(), input.unsupported.end());
    for (std::string& setting : unsupported_settings(input.system, input.params)) {
      unsupported.push_back(std::move(setting));
    }
  }
  if (unsupported.empty()) return input;

  std::string message = text("cannot run {}, since octomd does not support:", path.string());
  for (const std::string& setting : unsupported) message += text("\n    {}", setting);
  throw Error(ErrorKind::unsupported, message, "do without these, or run this input with gmx mdrun");
}

}  // namespace octomd
