#include "device/remembered.h"

#include <mutex>
#include <span>

#include "base/text.h"
#include "device/jit/binary_cache.h"
#include "device/jit/kernel_source.h"
#include "device/source_file.h"

namespace octomd {
namespace {

std::string digest_of_kernels() {
  const auto [first, count] = kernel_sources();
  std::string digests = extra_definitions();
  for (const SourceFile& file : std::span(first, count)) digests += digest(file.text);
  return digest(digests);
}

}  // namespace

std::string answer_recipe(const Device& device, std::string_view question) {
  const DeviceProperties& properties = device.properties();
  return text("{}\n{} {} {} {}\n{}", question, properties.backend, properties.name, properties.subgroup_width,
              properties.toolchain, digest_of_kernels());
}

std::string remembered(const Device& device, std::string_view question, const std::function<std::string()>& find_out) {
  const std::string recipe = answer_recipe(device, question);
  // Simulations that share a device must not time it together. Finding out may itself ask a question.
  static std::recursive_mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  const BinaryCache cache;
  if (const auto answer = cache.load(recipe)) return *answer;
  std::string answer = find_out();
  cache.store(recipe, answer);
  return answer;
}

}  // namespace octomd
