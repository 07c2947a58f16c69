pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_compile_options(${warnings})

add_library(test_support STATIC unit/support.c)
target_link_libraries(test_support PUBLIC spvmorph_host PkgConfig::CMOCKA)
target_compile_definitions(test_support PRIVATE MODULES="${CMAKE_CURRENT_SOURCE_DIR}/kinds/modules")

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE ${spirv_tools_linker})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_compile_definitions(test_mutators PRIVATE HELPER="$<TARGET_FILE:spvmorph-helper>")

add_executable(test_api api.c)
target_link_libraries(test_api PRIVATE shared PkgConfig::CMOCKA)
target_compile_definitions(test_api PRIVATE
    SHADER="${PROJECT_SOURCE_DIR}/shaders/bitfield_cipher.ssa.spv"
    VERTEX_SHADER="${CMAKE_CURRENT_SOURCE_DIR}/modules/attributes.spvasm")
set_target_properties(test_api PROPERTIES LINKER_LANGUAGE C)
add_test(NAME test_api COMMAND test_api)

# The tests build these against what is installed. Here they meet the warnings and clang-tidy.
file(GLOB examples CONFIGURE_DEPENDS ../examples/*.c)
add_library(examples OBJECT ${examples})
target_include_directories(examples PRIVATE ../include)
target_include_directories(examples SYSTEM PRIVATE
    ${SPIRV_TOOLS_INCLUDE_DIR} ${SPIRV_HEADERS_INCLUDE_DIR})
# A sanitizer's library cannot be mixed with Clang's, nor loaded into afl-fuzz.
if(NOT SPVMORPH_SANITIZE)
  add_test(NAME installed COMMAND Python3::Interpreter -B -m unittest test_installed
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/installed)
  set_tests_properties(installed PROPERTIES ENVIRONMENT BUILD=${PROJECT_BINARY_DIR}
      SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endif()

add_executable(faulty_helper faulty_helper.c)
target_link_libraries(faulty_helper PRIVATE spvmorph_cli)
set_target_properties(faulty_helper PROPERTIES LINKER_LANGUAGE ${spirv_tools_linker})

foreach(name soak crosscheck cuts chains pipelines)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE spvmorph_host)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE ${spirv_tools_linker})
endforeach()
# The two builds take different seeds, so that neither repeats the other.
set(first_seed $<IF:$<BOOL:${SPVMORPH_SANITIZE}>,10000,0>)
add_test(NAME soak_built_in COMMAND soak 216 740 ${first_seed})
add_test(NAME soak_long COMMAND soak 6 7400 ${first_seed})
add_test(NAME soak_odd_shapes COMMAND soak 400 300 ${first_seed}
    ${CMAKE_CURRENT_SOURCE_DIR}/kinds/modules
    ${CMAKE_CURRENT_SOURCE_DIR}/modules)

add_test(NAME cuts_built_in COMMAND cuts 36 ${first_seed})
add_test(NAME cuts_odd_shapes COMMAND cuts 100 ${first_seed}
    ${CMAKE_CURRENT_SOURCE_DIR}/kinds/modules
    ${CMAKE_CURRENT_SOURCE_DIR}/modules)

add_test(NAME pipelines COMMAND pipelines 10 100 ${PROJECT_SOURCE_DIR}/shaders
    ${CMAKE_CURRENT_SOURCE_DIR}/kinds/modules ${CMAKE_CURRENT_SOURCE_DIR}/modules)
foreach(name bench_robustness bench_variants)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.c)
  target_link_libraries(${name} PRIVATE spvmorph_host spvmorph_optimiser)
endforeach()

foreach(reader module facts sequence inputs)
  add_executable(read_${reader} readers/${reader}.c)
  target_link_libraries(read_${reader} PRIVATE spvmorph_host)
  set_target_properties(read_${reader} PROPERTIES LINKER_LANGUAGE CXX)
  if(SPVMORPH_LIBFUZZER)
    target_link_options(read_${reader} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(read_${reader} PRIVATE readers/driver.c)
  endif()
endforeach()
set(first_shader ${PROJECT_SOURCE_DIR}/shaders/atomic_histogram.spv)
add_test(NAME make_sequence COMMAND spvmorph fuzz ${first_shader} -o seed.spv --seed 1 --all-kinds
    --donors ${first_shader})
add_test(NAME read_sequence COMMAND read_sequence seed.transformations)
set_tests_properties(make_sequence PROPERTIES FIXTURES_SETUP sequence)
set_tests_properties(read_sequence PROPERTIES FIXTURES_REQUIRED sequence)
add_test(NAME read_module COMMAND read_module ${first_shader})
add_test(NAME read_facts COMMAND read_facts ${CMAKE_CURRENT_SOURCE_DIR}/readers/every_fact.facts)
add_test(NAME read_inputs COMMAND read_inputs ${CMAKE_CURRENT_SOURCE_DIR}/readers/inputs.json
    ${CMAKE_CURRENT_SOURCE_DIR}/readers/shader_job.json ${PROJECT_SOURCE_DIR}/shaders/texture.png)

add_test(NAME kinds COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/kinds/run.py
    $<TARGET_FILE:spvmorph> ${grammars}/spirv.core.grammar.json)

add_executable(draw draw.c)
target_include_directories(draw SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR})
target_link_libraries(draw PRIVATE spvmorph_host PkgConfig::JANSSON)
set_target_properties(draw PROPERTIES LINKER_LANGUAGE ${spirv_tools_linker})

add_library(faulty_driver MODULE faulty_driver.c)
target_include_directories(faulty_driver SYSTEM PRIVATE
    $<TARGET_PROPERTY:spvmorph_host,INCLUDE_DIRECTORIES>)
target_link_libraries(faulty_driver PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(faulty_driver PROPERTIES C_VISIBILITY_PRESET default)

# One is stripped, and the other reports through sanitizers that let it go on where they can.
foreach(build stripped sanitized)
  add_executable(faulty_compiler_${build} faulty_compiler.c)
  target_include_directories(faulty_compiler_${build} SYSTEM PRIVATE ${SPIRV_HEADERS_INCLUDE_DIR})
endforeach()
set_target_properties(faulty_compiler_stripped PROPERTIES COMPILE_OPTIONS "${warnings}" LINK_OPTIONS -s)
set_target_properties(faulty_compiler_sanitized PROPERTIES
    COMPILE_OPTIONS "${warnings};-fsanitize=address,signed-integer-overflow"
    LINK_OPTIONS -fsanitize=address,undefined)

file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(source ${cli_tests})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME cli_${name} COMMAND Python3::Interpreter -B -m unittest ${name}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT SPVMORPH=$<TARGET_FILE:spvmorph>
      SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()

# These start thousands of processes. They go first, so that no core idles at the end.
set_tests_properties(cli_test_hunt cli_test_planted cli_test_campaigns cli_test_reduce
    PROPERTIES LABELS slow COST 100)
# These would take long under the sanitizers, which see the same code in other tests.
set_tests_properties(soak_long cli_test_recordings cli_test_arithmetic cli_test_transform_draws
    cli_test_manual PROPERTIES LABELS optimised)
set_tests_properties(cli_test_recordings kinds test_engine PROPERTIES COST 50)
