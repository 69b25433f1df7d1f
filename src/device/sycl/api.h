#pragma once

#include <memory>
#include <string_view>

#include "device/sycl/plugin.h"

namespace octomd::sycl {

/// Loads the plug-in on first use.
const sycl_plugin::Functions& plugin();

/// Throws "SYCL could not <action>" if there is a failure.
void check(sycl_plugin::Failure failure, std::string_view action);

struct Release {
  void operator()(sycl_plugin::Object* object) const { plugin().release(object); }
};

using Owned = std::unique_ptr<sycl_plugin::Object, Release>;

/// Calls a function of the plug-in whose last parameter is the object that it makes.
template <typename Function, typename... Args>
Owned create(std::string_view action, Function function, Args... arguments) {
  sycl_plugin::Object* object = nullptr;
  check(function(arguments..., &object), action);
  return Owned(object);
}

}  // namespace octomd::sycl
