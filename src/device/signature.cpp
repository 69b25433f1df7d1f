#include "device/signature.h"

#include "base/text.h"

namespace octomd {
namespace {

std::string mismatch(const Argument& argument, const Parameter& parameter) {
  using enum Parameter::Kind;
  const bool is_value = argument.access == Access::value;
  if (is_value && (parameter.kind == pointer || parameter.kind == const_pointer)) return "must be a buffer";
  if (!is_value && parameter.kind == value) return "must be a value, not a buffer";
  if (argument.access == Access::read && argument.memory && parameter.kind == pointer) {
    return "is declared with reads(), but the kernel's pointer is not to const";
  }
  const std::size_t bytes = is_value ? argument.value.size() : sizeof(void*);
  if (parameter.bytes && bytes != *parameter.bytes) return text("has {} bytes, not {}", bytes, *parameter.bytes);
  return {};
}

}  // namespace

Error argument_error(const Task& task, std::size_t index, const Parameter& parameter, const std::string& problem) {
  const KernelSpec& spec = task.kernel->spec();
  const std::string name = parameter.name.empty() ? "" : text(" ({})", parameter.name);
  return {ErrorKind::device, text("argument {}{} of {} in {} {}", index + 1, name, spec.name, spec.file, problem)};
}

void check_arguments(const Task& task, const std::vector<Parameter>& parameters) {
  if (task.arguments.size() != parameters.size()) {
    const KernelSpec& spec = task.kernel->spec();
    throw Error(ErrorKind::device, text("{} in {} takes {} arguments, but was given {}", spec.name, spec.file,
                                        parameters.size(), task.arguments.size()));
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const std::string problem = mismatch(task.arguments[i], parameters[i]);
    if (!problem.empty()) throw argument_error(task, i, parameters[i], problem);
  }
}

}  // namespace octomd
