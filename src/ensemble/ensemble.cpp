#include "ensemble/ensemble.h"

namespace octomd {
namespace {

std::string joined(const std::vector<std::string>& parts) {
  std::string all;
  for (const std::string& part : parts) all += part;
  return all;
}

}  // namespace

std::string Ensemble::concatenate_bytes(std::string_view own) {
  std::string all = joined(threads_->all_gather(std::string(own)));
  if (processes_->size() > 1) {
    if (threads_->rank() == 0) all = joined(processes_->all_gather(all));
    threads_->broadcast(all, 0);
  }
  return all;
}

std::vector<std::string> Ensemble::all_gather(const std::string& own) {
  const std::string all = concatenate_bytes(own);
  std::vector<std::string> parts;
  for (std::size_t start = 0; const std::size_t size : concatenate(std::vector{own.size()})) {
    parts.push_back(all.substr(start, size));
    start += size;
  }
  return parts;
}

// Between processes, the tag says which of a process's threads a message is for.
Ensemble::Route Ensemble::route(int other, int receiver) const {
  const int processes = processes_->size();
  const auto process_of = [&](int simulation) { return ((simulation + 1) * processes - 1) / count_; };
  const auto thread_of = [&](int simulation) {
    return simulation - first_of(process_of(simulation), processes, count_);
  };
  if (process_of(other) == processes_->rank()) return {threads_, thread_of(other), 0};
  return {processes_, process_of(other), thread_of(receiver)};
}

void Ensemble::transfer(std::span<const std::byte> sent, int to, std::span<std::byte> received, int from) {
  const Route out = route(to, to);
  const Route in = route(from, index_);
  const auto receiving = in.group->receive(received, in.rank, in.tag);
  out.group->send(sent, out.rank, out.tag)->wait();
  receiving->wait();
}

std::string Ensemble::pass(std::string_view bytes, int to, int from) {
  const std::size_t sent_size = bytes.size();
  std::size_t size = 0;
  transfer(std::as_bytes(std::span(&sent_size, 1)), to, std::as_writable_bytes(std::span(&size, 1)), from);
  std::string received(size, '\0');
  transfer(std::as_bytes(std::span(bytes)), to, std::as_writable_bytes(std::span(received)), from);
  return received;
}

}  // namespace octomd
