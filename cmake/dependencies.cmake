# The target octomd_dependencies. All but libmd are headers alone, so the program needs none of them to run.
# Whatever is missing or too old is named in one message, before anything is compiled.
include(CheckCXXSourceCompiles)

find_package(Threads REQUIRED)
add_library(octomd_dependencies INTERFACE)
target_link_libraries(octomd_dependencies INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
set(unmet "")

# Sets `result` to the values of the macros in `files` that match `names`, joined by dots.
function(read_version result files names)
  set(lines "")
  foreach(file ${files})
    file(STRINGS ${file} found REGEX "^#define (${names}) +[0-9]+")
    list(APPEND lines ${found})
  endforeach()
  list(TRANSFORM lines REPLACE "^#define [A-Z_]+ +([0-9]+).*" "\\1")
  list(JOIN lines . version)
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

# Finds `header`, whose folder <ID>_INCLUDE_DIR overrides. With LEAST, the MACROS in FILES must give that version.
function(need_headers id header what debian conda)
  cmake_parse_arguments(PARSE_ARGV 5 arg "" "LEAST;MACROS" FILES)
  find_path(${id}_INCLUDE_DIR ${header})
  set(folder ${${id}_INCLUDE_DIR})
  set(problem "")
  if(NOT EXISTS ${folder}/${header})
    set(problem "is missing")
  elseif(arg_LEAST)
    list(TRANSFORM arg_FILES PREPEND ${folder}/)
    file(GLOB files ${arg_FILES})
    read_version(version "${files}" ${arg_MACROS})
    if(NOT version VERSION_GREATER_EQUAL arg_LEAST)
      set(problem "is needed, but ${folder} has an older one")
    endif()
  endif()
  if(problem)
    set(unmet "${unmet}\n  ${what} ${problem} (apt: ${debian}, conda-forge: ${conda})" PARENT_SCOPE)
    unset(${id}_INCLUDE_DIR CACHE) # The next try must look again.
  else()
    target_include_directories(octomd_dependencies SYSTEM INTERFACE ${folder})
  endif()
endfunction()

need_headers(HWY hwy/highway.h "Highway 1.0.3 or later" libhwy-dev libhwy
             LEAST 1.0.3 MACROS "HWY_MAJOR|HWY_MINOR|HWY_PATCH" FILES hwy/base.h hwy/highway.h)
need_headers(FMT fmt/format.h "fmt 8.1 or later" libfmt-dev fmt LEAST 80100 MACROS FMT_VERSION FILES fmt/base.h fmt/core.h)
need_headers(XXHASH xxhash.h "xxHash 0.8 or later" libxxhash-dev xxhash
             LEAST 0.8 MACROS "XXH_VERSION_(MAJOR|MINOR)" FILES xxhash.h)
need_headers(BOOST boost/property_tree/ptree.hpp Boost libboost-dev libboost-headers)
need_headers(OPENCL CL/cl_ext.h "OpenCL's C interface" opencl-c-headers opencl-headers)
need_headers(MD md5.h libmd libmd-dev libmd)
find_library(MD_LIBRARY NAMES libmd.a md)
if(MD_LIBRARY)
  target_link_libraries(octomd_dependencies INTERFACE ${MD_LIBRARY})
elseif(MD_INCLUDE_DIR)
  string(APPEND unmet "\n  libmd has its headers but no library (apt: libmd-dev, conda-forge: libmd)")
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11
   OR CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  string(APPEND unmet "\n  GCC 11 or Clang 16 is needed, or a later one, but the compiler is "
         "${CMAKE_CXX_COMPILER_VERSION} (apt: g++, conda-forge: cxx-compiler)")
endif()

if(unmet)
  message(FATAL_ERROR "octomd cannot be built:${unmet}\n"
          "If your system has no such package, run `micromamba create -p DIR -c conda-forge NAME`, and set the "
          "variable CMAKE_PREFIX_PATH to DIR. docs/install.md has more.")
endif()

# Intel's OpenCL runtime needs a newer libstdc++ than Debian's, and vanishes if ours is loaded first.
# Our copy must also stay hidden, or a driver's would share half of its state.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set(CMAKE_REQUIRED_LINK_OPTIONS -static-libstdc++)
  check_cxx_source_compiles("int main() {}" OCTOMD_STATIC_LIBSTDCXX)
  unset(CMAKE_REQUIRED_LINK_OPTIONS)
  if(NOT OCTOMD_STATIC_LIBSTDCXX)
    unset(OCTOMD_STATIC_LIBSTDCXX CACHE)
    message(FATAL_ERROR "octomd cannot be built: the compiler has no libstdc++.a (dnf: libstdc++-static)")
  endif()
  add_link_options(-static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
endif()
