# Embeds dygraphs, which draws the plots of `octomd report`, with the page's own script and style.
find_path(DYGRAPHS_DIR dygraph.min.js HINTS ENV DYGRAPHS_DIR PATHS /usr/share/javascript/dygraphs
          NO_CMAKE_FIND_ROOT_PATH)

function(read_asset variable)
  set(whole "")
  foreach(file ${ARGN})
    file(READ ${file} part)
    string(REGEX REPLACE "/[/*]# sourceMappingURL=[^\n]*" "" part "${part}")
    string(APPEND whole "${part}\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${variable} "${whole}" PARENT_SCOPE)
endfunction()

set(page ${PROJECT_SOURCE_DIR}/src/report/health_page)
if(DYGRAPHS_DIR)
  find_file(DYGRAPHS_LICENCE NAMES LICENSE.txt copyright PATHS ${DYGRAPHS_DIR}/.. /usr/share/doc/libjs-dygraphs
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  read_asset(scripts ${DYGRAPHS_DIR}/dygraph.min.js ${page}.js)
  read_asset(styles ${DYGRAPHS_DIR}/dygraph.css ${page}.css)
  read_asset(licence ${DYGRAPHS_LICENCE})
else()
  message(STATUS "No dygraphs, so `octomd report` will have no plots: install libjs-dygraphs, or set DYGRAPHS_DIR to "
                 "the dist folder of its npm package")
  read_asset(styles ${page}.css)
endif()
configure_file(cmake/page_assets.cpp.in generated/page_assets.cpp @ONLY)
target_sources(octomd_core PRIVATE ${PROJECT_BINARY_DIR}/generated/page_assets.cpp)
