# Builds against an installed spvmorph:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX [-DCMAKE_C_COMPILER=clang]
cmake_minimum_required(VERSION 3.20)
project(spvmorph_examples LANGUAGES C)
find_package(spvmorph REQUIRED)

add_executable(client client.c)
target_link_libraries(client PRIVATE spvmorph::spvmorph)

add_executable(static_client client.c)
target_link_libraries(static_client PRIVATE spvmorph::static)

# The toy compiler links the system's SPIRV-Tools, which need not be the one that spvmorph has.
find_library(SPIRV_TOOLS SPIRV-Tools)
if(SPIRV_TOOLS AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  foreach(name libfuzzer_target pipeline_target)
    add_executable(${name} ${name}.c toy_compiler.c)
    target_compile_options(${name} PRIVATE -O1 -fsanitize=fuzzer)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${name} PRIVATE spvmorph::libfuzzer ${SPIRV_TOOLS} stdc++)
  endforeach()
  target_link_libraries(pipeline_target PRIVATE spvmorph::spvmorph)
endif()
