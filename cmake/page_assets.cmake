# Embeds dygraphs, which draws the plots of `octomd report`, with the page's own script and style.
# Without Debian's libjs-dygraphs, set DYGRAPHS_DIR to the dist folder of its npm package.
find_path(DYGRAPHS_DIR dygraph.min.js PATHS /usr/share/javascript/dygraphs REQUIRED)
find_file(DYGRAPHS_LICENCE NAMES LICENSE.txt copyright PATHS ${DYGRAPHS_DIR}/.. /usr/share/doc/libjs-dygraphs
          NO_DEFAULT_PATH REQUIRED)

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

read_asset(scripts ${DYGRAPHS_DIR}/dygraph.min.js ${PROJECT_SOURCE_DIR}/src/report/health_page.js)
read_asset(styles ${DYGRAPHS_DIR}/dygraph.css ${PROJECT_SOURCE_DIR}/src/report/health_page.css)
read_asset(licence ${DYGRAPHS_LICENCE})
configure_file(cmake/page_assets.cpp.in generated/page_assets.cpp @ONLY)
target_sources(octomd_core PRIVATE ${PROJECT_BINARY_DIR}/generated/page_assets.cpp)
