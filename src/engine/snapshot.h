#pragma once

#include <memory>
#include <string>
#include <vector>

#include "domain/domain.h"

namespace octomd {

/// A copy, on the device, of the buffers that a domain keeps.
class Snapshot {
 public:
  explicit Snapshot(const Domain& domain);

  /// These two are queued.
  void take();
  void restore() const;

  /// These two wait for the device, and have the buffers of all ranks in a row. Only the first rank gets them from
  /// reading. Bytes of other sizes than the buffers' are not written, and false is returned.
  std::vector<std::string> read() const;
  bool write(const std::vector<std::string>& buffers);

 private:
  const Domain* domain_;
  Device* device_;
  std::vector<std::shared_ptr<Memory>> copies_;
  std::unique_ptr<Executable> taking_, restoring_;
};

}  // namespace octomd
