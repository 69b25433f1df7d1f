#include "device/jit/kernel_source.h"

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "device/environment.h"
#include "device/source_file.h"

namespace octomd {
namespace {

std::string literal(const KernelOptions::Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return text("({})", *integer);
  return text("({:.8e}f)", std::get<float>(value));  // Nine digits name a float exactly.
}

class Expander {
 public:
  explicit Expander(std::string& output) : output_(&output) {}

  void append_file(std::string_view path) {
    const SourceFile& file = find_source_file(path);
    if (included_once_.contains(file.path)) return;

    *output_ += text("#line 1 \"{}\"\n", path);
    std::string_view rest = file.text;
    for (int number = 1; !rest.empty(); ++number) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      append_line(line, file.path, number);
    }
  }

 private:
  void append_line(std::string_view line, std::string_view path, int number) {
    constexpr std::string_view include = "#include \"";
    if (line.starts_with(include)) {
      line.remove_prefix(include.size());
      append_file(line.substr(0, line.find('"')));
      *output_ += text("#line {} \"{}\"", number + 1, path);
    } else if (in_option_list_ || line.starts_with("FLOAT_OPTIONS(")) {
      // OpenCL C has no variadic macros that could drop the list.
      in_option_list_ = line.find(')') == std::string_view::npos;
    } else if (line.starts_with("#pragma once")) {
      included_once_.insert(path);
    } else {
      *output_ += line;
    }
    *output_ += '\n';
  }

  std::string* output_;
  std::set<std::string_view> included_once_;
  bool in_option_list_ = false;
};

}  // namespace

std::string extra_definitions() {
  std::string lines;
  for (const std::string& item : environment_list("OCTOMD_KERNEL_DEFINES")) {
    const std::size_t equals = item.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw Error(ErrorKind::usage, text("OCTOMD_KERNEL_DEFINES holds '{}'", item), "list definitions, as in A=1,B=0");
    }
    lines += text("#define {} {}\n", item.substr(0, equals), item.substr(equals + 1));
  }
  return lines;
}

std::string kernel_source(const KernelSpec& spec, std::string_view dialect, int subgroup_width) {
  std::string source = text("#define GROUP_SIZE {}\n#define SUBGROUP_WIDTH {}\n#define MIN_RESIDENT_GROUPS {}\n",
                            spec.group_size, subgroup_width, spec.min_resident_groups);
  for (const auto& [name, value] : spec.options.values()) source += text("#define {} {}\n", name, literal(value));
  source += extra_definitions();

  Expander expander(source);
  expander.append_file(text("device/dialect/{}.inc", dialect));
  expander.append_file("device/dialect/common.inc");
  expander.append_file(spec.file);
  return source;
}

}  // namespace octomd
