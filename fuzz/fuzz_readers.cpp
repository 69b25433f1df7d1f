// libFuzzer's entry to the file readers. OCTOMD_FUZZ_FORMAT names one by its extension. A reader may return a value
// or throw an Error; all else is a fault. Run it from the root of the repository, as `./dev fuzz` does.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "formats/cpt.h"
#include "formats/edr_reader.h"
#include "formats/gro.h"
#include "formats/tpr.h"
#include "formats/trr.h"
#include "formats/xtc.h"

namespace octomd {
namespace {

using Bytes = std::span<const unsigned char>;

/// The name of a file in memory that holds the bytes until the next call.
std::filesystem::path as_file(Bytes bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) std::abort();
  return text("/proc/self/fd/{}", file);
}

template <typename Action>
void allowing_refusal(Action action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::input && error.kind() != ErrorKind::unsupported) throw;
  }
}

/// Writing what was read looks up every atom's name, and so tries the indices that the reader let through.
void read_run_input(Bytes bytes) {
  const TprFile run = parse_tpr(bytes, "input");
  if (run.unsupported.empty()) encode_gro(run.system, {.box = run.state.box, .positions = run.state.positions});
}

/// A checkpoint is read only as far as it fits a run, so each is tried against all those of the seeds.
void read_checkpoints(Bytes bytes) {
  static const std::vector<TprFile> runs = [] {
    std::vector<TprFile> files;
    for (const auto& seed : std::filesystem::directory_iterator("fuzz/seeds")) {
      if (seed.path().extension() == ".cpt")
        files.push_back(read_tpr(std::filesystem::path(seed).replace_extension("tpr")));
    }
    return files;
  }();
  const std::filesystem::path path = as_file(bytes);
  for (const TprFile& run : runs) allowing_refusal([&] { encode_checkpoint(read_checkpoint(path, run, "run"), run); });
}

void read_energies(Bytes bytes) {
  EdrReader reader(as_file(bytes));
  while (reader.next()) {
  }
}

template <auto read_frame>
void read_frames(Bytes bytes) {
  InputFile file(as_file(bytes));
  while (read_frame(file)) {
  }
}

}  // namespace
}  // namespace octomd

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace octomd;
  static const std::map<std::string, void (*)(Bytes)> readers{{"tpr", read_run_input},
                                                              {"cpt", read_checkpoints},
                                                              {"edr", read_energies},
                                                              {"xtc", read_frames<read_xtc_frame>},
                                                              {"trr", read_frames<read_trr_frame>},
                                                              {"gro", read_frames<read_gro_frame>}};
  static const char* const format = std::getenv("OCTOMD_FUZZ_FORMAT");
  static const auto read = readers.at(format != nullptr ? format : "tpr");
  allowing_refusal([&] { read({data, size}); });
  return 0;
}
