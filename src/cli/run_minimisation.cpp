#include "base/error.h"
#include "cli/job.h"

namespace octomd {

bool run_minimisation(const Job& /*job*/) { throw Error(ErrorKind::unsupported, "minimisation is not supported"); }

}  // namespace octomd
