# liboctomd.so, which exports the C interface and nothing else, and the rules that install it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set_target_properties(octomd_core PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.cpp)
add_library(octomd_library SHARED ${api_sources})
compile_folders_as_units(octomd_library)
add_library(octomd::octomd ALIAS octomd_library)
set_target_properties(octomd_library PROPERTIES OUTPUT_NAME octomd EXPORT_NAME octomd CXX_VISIBILITY_PRESET hidden)
target_include_directories(octomd_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(octomd_library PRIVATE octomd_core)
target_link_options(octomd_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map LINKER:-z,defs)

# The examples have a project of their own. This gives the linter their flags.
add_library(examples OBJECT EXCLUDE_FROM_ALL examples/dimer.cpp examples/heat.cpp examples/tether.cpp)
target_link_libraries(examples PRIVATE octomd::octomd)

include(cmake/openmm.cmake)

if(SKBUILD)
  install(TARGETS octomd_library LIBRARY DESTINATION octomd)
  install(TARGETS octomd RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()

set_target_properties(octomd_library PROPERTIES SOVERSION 1)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/octomd)
install(TARGETS octomd)
install(TARGETS octomd_library EXPORT octomd)
install(DIRECTORY include/octomd TYPE INCLUDE)
install(EXPORT octomd NAMESPACE octomd:: FILE octomdConfig.cmake DESTINATION ${package_directory})
write_basic_package_version_file(octomdConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/octomdConfigVersion.cmake DESTINATION ${package_directory})
