# The platform for OpenMM. It is built if OCTOMD_OPENMM_PYTHON can import OpenMM, and serves that one release.
find_program(OCTOMD_OPENMM_PYTHON NAMES ${Python_EXECUTABLE} python3 DOC "A Python that has OpenMM, to build its platform")
execute_process(
  COMMAND ${OCTOMD_OPENMM_PYTHON} -c "from openmm import version as v; print(v.short_version, v.openmm_library_path, sep=';')"
  OUTPUT_VARIABLE found RESULT_VARIABLE failed OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(failed)
  return()
endif()
list(GET found 0 openmm_release)
list(GET found 1 openmm_libraries)
if(openmm_release VERSION_LESS 8.6)
  message(STATUS "The platform for OpenMM is left out: it needs release 8.6 or later, not ${openmm_release}")
  return()
endif()

file(GLOB openmm_sources CONFIGURE_DEPENDS plugins/openmm/*.cpp)
add_library(octomd_openmm MODULE ${openmm_sources})
compile_folders_as_units(octomd_openmm)
target_include_directories(octomd_openmm SYSTEM PRIVATE ${openmm_libraries}/../include
                                                        ${openmm_libraries}/../include/openmm/reference)
target_link_libraries(octomd_openmm PRIVATE octomd::octomd ${OCTOMD_OPENMM_RUNTIME}) # packaging/wheel.sh sets that.
# Exceptions cross between it and OpenMM, so it must not have a C++ library of its own. It takes OpenMM's symbols from
# the process, since a wheel may not depend on another's library.
set_target_properties(octomd_openmm PROPERTIES OUTPUT_NAME octomd_openmm_${openmm_release} LINK_OPTIONS "" INSTALL_RPATH $ORIGIN
                                               CXX_VISIBILITY_PRESET hidden)
if(SKBUILD)
  install(TARGETS octomd_openmm LIBRARY DESTINATION octomd)
endif()
