#include "device/gpu/rtc.h"

#include <algorithm>

#include "base/text.h"

namespace octomd::gpu {

std::string Rtc::version() const {
  int major = 0;
  int minor = 0;
  call("Version", &major, &minor);
  return text("{}.{}", major, minor);
}

Rtc::Output Rtc::compile(const std::string& source, const std::vector<std::string>& flags,
                         const std::vector<std::string>& products) const {
  Output output{.log = "the compiler took no source", .products = std::vector<std::string>(products.size())};
  void* program = nullptr;
  const char* const* no_headers = nullptr;
  if (call("CreateProgram", &program, source.c_str(), "kernel.cu", 0, no_headers, no_headers) != 0) return output;
  const auto fetch = [&](const std::string& what) {
    std::size_t size = 0;
    call(text("Get{}Size", what), program, &size);
    std::string bytes(size, '\0');
    if (size > 0) call("Get" + what, program, bytes.data());
    return bytes;
  };

  std::vector<const char*> pointers(flags.size());
  std::ranges::transform(flags, pointers.begin(), &std::string::c_str);
  output.succeeded = call("CompileProgram", program, static_cast<int>(pointers.size()), pointers.data()) == 0;
  output.log = fetch("ProgramLog");
  std::erase(output.log, '\0');
  if (output.succeeded) std::ranges::transform(products, output.products.begin(), fetch);
  call("DestroyProgram", &program);
  return output;
}

}  // namespace octomd::gpu
