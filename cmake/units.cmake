# Most of a file's time goes into the standard library's headers, so the plain files of a folder share one translation
# unit. That halves the build. Their private names must therefore differ.
option(OCTOMD_UNITS "Compile each folder as one; OFF gives editors and linters the flags of each file" ON)

function(compile_folders_as_units target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${OCTOMD_UNITS} UNITY_BUILD_MODE GROUP)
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
