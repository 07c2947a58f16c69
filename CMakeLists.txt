cmake_minimum_required(VERSION 3.20)
# C++ is for one bridge to SPIRV-Tools, and to link that where it is a static library.
project(spvmorph VERSION 0.1.0 LANGUAGES C CXX
    DESCRIPTION "Finds bugs in SPIR-V compilers, and hands each back as a small reproducer")

option(SPVMORPH_SANITIZE "Build with ASan and UBSan" OFF)
option(SPVMORPH_LIBFUZZER "Link the harnesses of tests/readers with libFuzzer (needs Clang)" OFF)
option(SPVMORPH_WERROR "Treat compiler warnings as errors" OFF)
option(SPVMORPH_TESTS "Build the tests" ON)
option(SPVMORPH_INSTALL_COMPAT "Install the stand-ins for spirv-fuzz and spirv-reduce in bin" OFF)
set(SPVMORPH_SPIRV_PREFIX "" CACHE PATH
    "Where SPIRV-Tools and SPIRV-Headers are installed, if not in the system or the Vulkan SDK")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions stay on: a fuzzer that goes wrong quietly makes false reports.
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Generated.cmake)

add_compile_definitions(_GNU_SOURCE SM_VERSION="${PROJECT_VERSION}")
set(warnings -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
    -Wformat=2 -Wundef -Wvla $<$<BOOL:${SPVMORPH_WERROR}>:-Werror>)
if(SPVMORPH_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(SPVMORPH_LIBFUZZER)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

function(sources_in variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "src/\\1/*.c")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  set_source_files_properties(${files} PROPERTIES COMPILE_OPTIONS "${warnings}")
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# From the IR to the engine. It links no SPIRV-Tools, so it can live inside a compiler under test.
sources_in(core_sources base ir analysis facts sequence morph engine)
add_library(spvmorph_core STATIC ${core_sources} ${generated}/grammar.c ${generated}/formats.pb-c.c)
target_include_directories(spvmorph_core PUBLIC src)
target_include_directories(spvmorph_core SYSTEM PUBLIC ${generated} ${SPIRV_HEADERS_INCLUDE_DIR})
target_link_libraries(spvmorph_core PUBLIC PkgConfig::PROTOBUF_C PRIVATE PkgConfig::JANSSON)

sources_in(host_sources process tools run shader reduce pipeline mutate hunt)
add_library(spvmorph_host STATIC ${host_sources} ${generated}/shaders.c)
target_include_directories(spvmorph_host SYSTEM PRIVATE ${SPIRV_TOOLS_INCLUDE_DIR} ${VULKAN_INCLUDE_DIR})
target_link_libraries(spvmorph_host
    PUBLIC spvmorph_core Threads::Threads m
    PRIVATE ${SPIRV_TOOLS_LIBRARY} PkgConfig::JANSSON PkgConfig::PNG PkgConfig::SQLITE
        ${CMAKE_DL_LIBS})
file(RELATIVE_PATH way ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
set_source_files_properties(src/mutate/helper.c PROPERTIES
    COMPILE_DEFINITIONS SM_FROM_LIBRARIES_TO_PROGRAMS="${way}")

sources_in(cli_sources cli)
list(FILTER cli_sources EXCLUDE REGEX "/cli/((helper/)?main\\.c|compat/spirv_[^/]*)$")
add_library(spvmorph_cli STATIC ${cli_sources})
target_link_libraries(spvmorph_cli PUBLIC spvmorph_host PRIVATE PkgConfig::JANSSON)

function(add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE spvmorph_cli)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE ${spirv_tools_linker})
endfunction()

add_program(spvmorph src/cli/main.c)
add_program(spirv-fuzz src/cli/compat/spirv_fuzz.c src/cli/compat/spirv_fuzz_shrink.c)
add_program(spirv-reduce src/cli/compat/spirv_reduce.c)
set_target_properties(spirv-fuzz spirv-reduce PROPERTIES RUNTIME_OUTPUT_DIRECTORY compat)

add_library(spvmorph_optimiser STATIC src/tools/optimiser.cpp)
target_compile_options(spvmorph_optimiser PRIVATE -Wall -Wextra $<$<BOOL:${SPVMORPH_WERROR}>:-Werror>)
target_include_directories(spvmorph_optimiser PRIVATE src)
target_include_directories(spvmorph_optimiser SYSTEM PRIVATE ${SPIRV_TOOLS_INCLUDE_DIR})
target_link_libraries(spvmorph_optimiser PRIVATE ${SPIRV_TOOLS_OPT_LIBRARY} ${SPIRV_TOOLS_LIBRARY})
add_executable(spvmorph-helper src/cli/helper/main.c)
target_link_libraries(spvmorph-helper PRIVATE spvmorph_cli spvmorph_optimiser)

include(cmake/Libraries.cmake)
include(cmake/Install.cmake)

if(SPVMORPH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
