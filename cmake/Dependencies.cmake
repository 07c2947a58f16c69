find_package(Threads REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.35)
# Only the headers: the loader is opened at run time.
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK} PATH_SUFFIXES include REQUIRED)
find_program(PROTOC_C NAMES protoc-c protoc REQUIRED)

# Look again on every run, so that a change of prefix takes effect in an existing build folder.
unset(SPIRV_HEADERS_INCLUDE_DIR CACHE)
unset(SPIRV_TOOLS_INCLUDE_DIR CACHE)
unset(SPIRV_TOOLS_LIBRARY CACHE)
unset(SPIRV_TOOLS_OPT_LIBRARY CACHE)
set(spirv_prefixes ${SPVMORPH_SPIRV_PREFIX} $ENV{VULKAN_SDK})
find_path(SPIRV_HEADERS_INCLUDE_DIR spirv/unified1/spirv.core.grammar.json
    HINTS ${spirv_prefixes} PATH_SUFFIXES include REQUIRED)
find_path(SPIRV_TOOLS_INCLUDE_DIR spirv-tools/libspirv.h
    HINTS ${spirv_prefixes} PATH_SUFFIXES include REQUIRED)
find_library(SPIRV_TOOLS_LIBRARY NAMES SPIRV-Tools NAMES_PER_DIR
    HINTS ${spirv_prefixes} PATH_SUFFIXES lib REQUIRED)
find_library(SPIRV_TOOLS_OPT_LIBRARY NAMES SPIRV-Tools-opt
    HINTS ${spirv_prefixes} PATH_SUFFIXES lib REQUIRED)
message(STATUS "SPIRV-Tools: ${SPIRV_TOOLS_LIBRARY}")

# A shared SPIRV-Tools finds its own C++ library, which may be newer than the system's.
if(SPIRV_TOOLS_LIBRARY MATCHES "\\.a$")
  set(spirv_tools_linker CXX)
else()
  set(spirv_tools_linker C)
endif()
