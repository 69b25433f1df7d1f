# Builds against an installed octomd: cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(octomd_examples LANGUAGES C CXX)

find_package(octomd REQUIRED)

foreach(name dimer heat tether)
  add_executable(${name} ${name}.cpp)
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_link_libraries(${name} PRIVATE octomd::octomd)
endforeach()

add_executable(madelung madelung.c)
target_link_libraries(madelung PRIVATE octomd::octomd)
