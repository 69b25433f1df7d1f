# For the code that only the cpu back end runs. That checks first that the processor has these instructions.
list(APPEND cpu_flags -fno-math-errno -fno-trapping-math -fno-strict-aliasing -ffp-contract=fast)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND cpu_flags -march=x86-64-v2)
else()
  # Highway asks for this around vector code, whose types then cannot be constructed without it. Nothing uses it.
  list(APPEND cpu_flags -march=armv8-a+crypto)
endif()

# Compiles a .kernel file as C++. Its warnings would be about a dialect that is C.
function(compile_for_cpu target path symbol includes)
  set(wrapper ${PROJECT_BINARY_DIR}/generated/${path}.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/wrap_kernel.cmake)
  add_custom_command(
    OUTPUT ${wrapper}
    COMMAND ${CMAKE_COMMAND} -DSOURCES=${PROJECT_SOURCE_DIR}/src -DKERNEL=${path} -DSYMBOL=${symbol} -DOUTPUT=${wrapper}
            -P ${script}
    DEPENDS src/${path} ${includes} ${script} cmake/wrapped_kernel.cpp.in
    VERBATIM)
  set(flags ${cpu_flags} -w -Wno-narrowing -fwrapv $<$<CXX_COMPILER_ID:GNU>:--param=max-inline-insns-single=400>)
  set_source_files_properties(${wrapper} PROPERTIES COMPILE_OPTIONS "${flags}")
  target_sources(${target} PRIVATE ${wrapper})
endfunction()

# Gives `target` a function `SourceFiles octomd::<function>()` that holds the named .kernel and .inc files: their text
# for the GPUs, and their compiled code for the CPU, unless x.kernel is replaced there by x_cpu.cpp.
function(add_kernels target function)
  set(includes ${ARGN})
  list(FILTER includes INCLUDE REGEX "\\.inc$")
  set(assembly "")
  set(declarations "")
  set(entries "")
  foreach(file ${ARGN})
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/src ${file})
    string(MAKE_C_IDENTIFIER ${path} name)
    string(APPEND assembly "octomd_text_${name}: .incbin \"${file}\"\n.byte 0\n")
    string(APPEND declarations "extern \"C\" __attribute__((visibility(\"hidden\"))) const char octomd_text_${name}[];\n")
    set(compiled nullptr)
    string(REGEX REPLACE "\\.kernel$" "_cpu.cpp" replacement ${file})
    if(path MATCHES "\\.kernel$" AND NOT EXISTS ${replacement})
      compile_for_cpu(${target} ${path} ${name} "${includes}")
      string(APPEND declarations "extern const CompiledFile ${name};\n")
      set(compiled &${name})
    endif()
    string(APPEND entries "    {\"${path}\", octomd_text_${name}, ${compiled}},\n")
  endforeach()
  list(LENGTH ARGN count)
  set(generated ${PROJECT_BINARY_DIR}/generated/${function}.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${generated} @ONLY)
  set_source_files_properties(${generated} PROPERTIES OBJECT_DEPENDS "${ARGN}" SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${generated})
endfunction()
