# A project of its own, since it needs Clang and sanitizers, and only the readers.
cmake_minimum_required(VERSION 3.22)
project(octomd_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(src ${PROJECT_SOURCE_DIR}/../src)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${src}/base/*.cpp ${src}/formats/*.cpp ${src}/model/*.cpp
     ${src}/forces/*/settings*.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
find_library(MD_LIBRARY libmd.a REQUIRED)

add_executable(fuzz_readers fuzz_readers.cpp ${sources})
target_include_directories(fuzz_readers PRIVATE ${src})
target_compile_definitions(fuzz_readers PRIVATE OCTOMD_VERSION="fuzz" _GLIBCXX_ASSERTIONS)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_readers PRIVATE -O1 -gline-tables-only ${sanitizers})
target_link_options(fuzz_readers PRIVATE ${sanitizers})
target_link_libraries(fuzz_readers PRIVATE ${MD_LIBRARY})
