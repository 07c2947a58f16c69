# The public library, and those for libFuzzer and AFL++.

# They take the two archives as plain files, so that each gets only the parts that it uses, and the
# mutators cannot link SPIRV-Tools unnoticed.
set(archives $<TARGET_FILE:spvmorph_host> $<TARGET_FILE:spvmorph_core>)
set(core_libraries PkgConfig::PROTOBUF_C PkgConfig::JANSSON Threads::Threads m ${CMAKE_DL_LIBS})

function(add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_compile_options(${name} PRIVATE ${warnings})
  target_include_directories(${name} PRIVATE include)
  target_link_libraries(${name} PRIVATE spvmorph_core)
endfunction()

# `exported` is the body of a version script.
function(add_shared name type output exported)
  add_library(${name} ${type} ${ARGN})
  add_dependencies(${name} spvmorph_host spvmorph-helper)
  set(script ${generated}/${name}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${exported}; local: *; };\n")
  target_link_libraries(${name} PRIVATE ${archives} ${core_libraries})
  target_link_options(${name} PRIVATE LINKER:--version-script=${script} LINKER:--no-undefined)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${output} LINKER_LANGUAGE C)
  if(type STREQUAL SHARED)
    set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
    target_include_directories(${name} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  endif()
endfunction()

file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.c)
add_objects(api_objects ${api_sources})
add_shared(shared SHARED spvmorph "spvmorph_*" $<TARGET_OBJECTS:api_objects>)
target_link_libraries(shared PRIVATE ${SPIRV_TOOLS_LIBRARY} PkgConfig::PNG)
set_target_properties(shared PROPERTIES LINKER_LANGUAGE ${spirv_tools_linker} EXPORT_NAME spvmorph)

# One object, in which all but the public names are local.
add_custom_command(OUTPUT spvmorph.o
    COMMAND ${CMAKE_LINKER} -r -o spvmorph.o $<TARGET_OBJECTS:api_objects> ${archives}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=spvmorph_* spvmorph.o
    DEPENDS api_objects $<TARGET_OBJECTS:api_objects> spvmorph_host spvmorph_core
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(static STATIC ${PROJECT_BINARY_DIR}/spvmorph.o)
set_target_properties(static PROPERTIES OUTPUT_NAME spvmorph LINKER_LANGUAGE C)
target_include_directories(static INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_objects(plugin_objects src/plugin/plugin.c)
add_objects(libfuzzer_objects src/plugin/libfuzzer.c)
add_objects(afl_objects src/plugin/afl.c)
add_shared(libfuzzer SHARED spvmorph-libfuzzer "LLVMFuzzer*; spvmorph_*"
    $<TARGET_OBJECTS:libfuzzer_objects> $<TARGET_OBJECTS:plugin_objects>)
# libFuzzer refers to it only weakly, which is not enough to keep it under --as-needed.
target_link_options(libfuzzer INTERFACE LINKER:--no-as-needed)
add_shared(afl MODULE spvmorph-afl "afl_custom_*"
    $<TARGET_OBJECTS:afl_objects> $<TARGET_OBJECTS:plugin_objects>)
