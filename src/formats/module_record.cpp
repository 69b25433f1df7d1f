#include "formats/module_record.h"

#include <cstdint>

#include "forces/pull/settings.h"
#include "formats/xdr_writer.h"

namespace octomd {
namespace {

constexpr std::int32_t module_magic = 0x4f43544d;  // "OCTM"

}  // namespace

std::string encode_module_record(const State& state) {
  auto entries = state.modules;
  entries.erase(PullParams::centres_name);
  if (entries.empty()) return {};
  XdrWriter out;
  out.int32(module_magic);
  out.int32(static_cast<std::int32_t>(entries.size()));
  for (const auto& [name, entry] : entries) {
    out.string(name);
    out.int32(entry.owner == ModuleState::Owner::atoms ? 1 : 0);
    out.int32(static_cast<std::int32_t>(entry.values.size()));
    for (const double value : entry.values) out.float64(value);
  }
  return out.take();
}

void read_module_record(XdrReader& in, State& state) {
  if (in.remaining() < sizeof module_magic || XdrReader(in).int32() != module_magic) return;
  in.enter("the modules' state");
  in.int32();
  for (auto left = in.count(3 * sizeof(std::int32_t)); left > 0; --left) {
    ModuleState& entry = state.modules[std::string(in.string())];
    entry.owner = in.int32() != 0 ? ModuleState::Owner::atoms : ModuleState::Owner::simulation;
    entry.values.resize(in.count(sizeof(double)));
    for (double& value : entry.values) value = in.float64();
  }
}

}  // namespace octomd
