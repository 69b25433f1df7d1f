#include "transport/exchange_check.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "transport/mailbox.h"

namespace octomd {

std::string hint_for_devices(const Peers& peers) {
  return peers.are_joined() ? "set OCTOMD_PEER_ACCESS=0 to send copies through the host, or run on one GPU"
                            : "check the devices and the network, or run on one GPU";
}

void check_exchanges(Peers& peers) {
  constexpr int rounds = 8, quads_in_all = 1 << 17;
  Device& device = peers.device();
  const auto kernel = [&](const char* name) -> Kernel& {
    return device.kernel(
        {.file = "transport/exchange_check.kernel", .name = name, .group_size = device.properties().group_size(128)});
  };
  Mailbox mailbox(peers);
  mailbox.resize(std::vector(peers.size(), quads_in_all / peers.size()));
  const int stride = mailbox.sent_start(1), size = mailbox.sent_size();
  const Buffer<int> faults = device.allocate<int>(peers.size());
  Plan plan;
  for (int round = 0; round < rounds; ++round) {
    mailbox.send(plan, kernel("post_pattern"), size, size, stride, peers.rank(), round);
    const Buffer<Float4>& inbox = mailbox.receive(plan);
    plan.launch_items(kernel("find_faults"), size, reads(inbox), size, stride, peers.rank(), round, writes(faults));
  }
  const std::unique_ptr<Executable> executable = peers.prepare(std::move(plan));
  executable->run();

  const std::vector<int> found = device.read(faults);
  const auto sender = std::ranges::find(found, 1) - found.begin();
  for (int receiver = 0; const std::ptrdiff_t from : peers.all_gather_one(sender)) {
    if (from < peers.size()) {
      throw Error(ErrorKind::device,
                  text("what the device of domain {} sends to that of domain {} does not arrive whole", from, receiver),
                  hint_for_devices(peers));
    }
    ++receiver;
  }
}

}  // namespace octomd
