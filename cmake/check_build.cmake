# The build type Check is for `./dev sanitize` and `./dev neon`, which compile much and run little. Only the CPU's loops
# are optimised, with OCTOMD_CPU_FLAGS. The standard library is precompiled.
list(APPEND cpu_flags ${OCTOMD_CPU_FLAGS} -DHWY_COMPILE_ONLY_STATIC)

cmake_language(DEFER CALL target_precompile_headers octomd_core PRIVATE <algorithm> <chrono> <cmath> <filesystem> <fstream>
               <functional> <map> <memory> <optional> <set> <thread> <variant> <vector> <fmt/core.h>)

# The tests' oracles are sums over all pairs and modes, which are too slow in an emulator otherwise.
if(OCTOMD_TESTS)
  set(test_flags -O1)
  cmake_language(DEFER CALL target_compile_options octomd_testing PRIVATE -O2)
endif()
