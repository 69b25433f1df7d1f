# The SYCL plug-in, if there is a DPC++ whose run-time compiler can build the kernels.
find_program(OCTOMD_SYCL_COMPILER icpx DOC "DPC++, for the sycl back end; OFF to do without it")
if(NOT OCTOMD_SYCL_COMPILER OR SKBUILD)
  return()
endif()

execute_process(COMMAND ${OCTOMD_SYCL_COMPILER} --version OUTPUT_VARIABLE banner)
string(REGEX MATCH "[0-9]+\\.[0-9]+" sycl_version "${banner}")
if(NOT sycl_version VERSION_GREATER_EQUAL 2025.3)
  message(STATUS "No sycl back end: it needs DPC++ 2025.3 or later, and ${OCTOMD_SYCL_COMPILER} is '${sycl_version}'")
  return()
endif()

file(REAL_PATH ${OCTOMD_SYCL_COMPILER} sycl_compiler)
cmake_path(SET sycl_root NORMALIZE ${sycl_compiler}/../..)
if(NOT EXISTS ${sycl_root}include/sycl/sycl.hpp OR NOT EXISTS ${sycl_root}lib/libOpenCL.so)
  message(STATUS "No sycl back end: ${sycl_root} lacks SYCL's headers or libOpenCL.so")
  return()
endif()
set(sycl_source ${PROJECT_SOURCE_DIR}/src/device/sycl/sycl_plugin.cpp)
set(sycl_plugin ${PROJECT_BINARY_DIR}/liboctomd_sycl.so)
add_custom_command(
  OUTPUT ${sycl_plugin}
  COMMAND ${sycl_compiler} -fsycl -std=c++20 -O1 -Wall -Wextra -Wno-deprecated-declarations -fPIC -shared
          -fvisibility=hidden -I${PROJECT_SOURCE_DIR}/src ${sycl_source} -o ${sycl_plugin} -L${sycl_root}lib -lOpenCL
          -Wl,-rpath,${sycl_root}lib
  DEPENDS ${sycl_source} src/device/sycl/plugin.h
  VERBATIM)
add_custom_target(octomd_sycl DEPENDS ${sycl_plugin})
add_dependencies(octomd octomd_sycl)
install(FILES ${sycl_plugin} DESTINATION ${plugin_destination})

if(OCTOMD_TESTS)
  # A program looks for plug-ins in its own folder.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  file(CREATE_LINK ../liboctomd_sycl.so ${PROJECT_BINARY_DIR}/tests/liboctomd_sycl.so SYMBOLIC)
endif()

# This gives the linter the plug-in's flags.
add_library(octomd_sycl_flags OBJECT EXCLUDE_FROM_ALL ${sycl_source})
target_include_directories(octomd_sycl_flags PRIVATE src)
target_include_directories(octomd_sycl_flags SYSTEM PRIVATE ${sycl_root}include)
