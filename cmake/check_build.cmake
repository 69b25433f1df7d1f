# The build type Check is for `./dev sanitize` and `./dev neon`, which compile much and run little. Only the CPU's loops
# are optimised, with OCTOMD_CPU_FLAGS. The standard library is precompiled, and the files of a folder share one
# translation unit, so their private names must differ.
list(APPEND cpu_flags ${OCTOMD_CPU_FLAGS} -DHWY_COMPILE_ONLY_STATIC)

function(compile_folders_as_units target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <cmath> <filesystem> <fstream> <functional> <map>
                            <memory> <optional> <set> <thread> <variant> <vector> <fmt/core.h>)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    get_source_file_property(own_options ${source} COMPILE_OPTIONS)
    if(own_options)
      set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    else()
      file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
      cmake_path(GET path PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL compile_folders_as_units octomd_core)

# The tests' oracles are sums over all pairs and modes, which are too slow in an emulator otherwise.
if(OCTOMD_TESTS)
  set(test_flags -O1)
  cmake_language(DEFER CALL target_compile_options octomd_testing PRIVATE -O2)
endif()
