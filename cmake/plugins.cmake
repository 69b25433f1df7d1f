# Plug-ins link what a machine may lack, so that the program need not. plugin_files() knows these two places.
set(plugin_destination lib/octomd)
if(SKBUILD)
  set(plugin_destination ${SKBUILD_DATA_DIR}/lib/octomd)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/sycl.cmake)

# FindMPI ends the whole configuration if the compiler wrapper names headers that are not installed.
function(find_usable_mpi)
  find_program(MPI_C_COMPILER NAMES mpicc mpiicx mpiicc HINTS ${MPI_HOME} ENV MPI_HOME PATH_SUFFIXES bin)
  if(MPI_C_COMPILER)
    execute_process(COMMAND ${MPI_C_COMPILER} -E -include mpi.h -x c /dev/null RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(NOT status EQUAL 0)
      return()
    endif()
  else()
    unset(MPI_C_COMPILER CACHE) # The compiler may know MPI by itself, as Cray's does.
  endif()
  find_package(MPI QUIET COMPONENTS C)
endfunction()

if(OCTOMD_MPI)
  find_usable_mpi()
endif()
if(NOT TARGET MPI::MPI_C)
  message(STATUS "No plug-in for MPI, so octomd will not run under mpirun")
else()
  add_library(octomd_mpi MODULE src/ranks/mpi_plugin.c)
  target_include_directories(octomd_mpi PRIVATE src)
  target_link_libraries(octomd_mpi PRIVATE MPI::MPI_C)
  set_target_properties(octomd_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(octomd octomd_mpi)
  install(TARGETS octomd_mpi DESTINATION ${plugin_destination})
endif()

if(TARGET octomd_mpi AND OCTOMD_TESTS)
  enable_testing()
  # A program looks for plug-ins in its own folder.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  file(CREATE_LINK ../liboctomd_mpi.so ${PROJECT_BINARY_DIR}/tests/liboctomd_mpi.so SYMBOLIC)
  add_test(NAME communicator_mpi_test COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3
                                              $<TARGET_FILE:communicator_test>)
  set_tests_properties(communicator_mpi_test PROPERTIES ENVIRONMENT
                       "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
endif()
