# The sources that are made at build time.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

set(grammars ${SPIRV_HEADERS_INCLUDE_DIR}/spirv/unified1)
add_custom_command(OUTPUT ${generated}/grammar.c
    COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/generate_grammar.py
        ${grammars} ${generated}/grammar.c
    DEPENDS scripts/generate_grammar.py ${grammars}/spirv.core.grammar.json
    VERBATIM)

add_custom_command(OUTPUT ${generated}/formats.pb-c.c ${generated}/formats.pb-c.h
    COMMAND ${PROTOC_C} --proto_path=${PROJECT_SOURCE_DIR}/src/sequence --c_out=${generated}
        formats.proto
    DEPENDS src/sequence/formats.proto
    VERBATIM)

file(GLOB built_in_shaders CONFIGURE_DEPENDS shaders/*.spv)
add_custom_command(OUTPUT ${generated}/shaders.c
    COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/embed_files.py
        ${generated}/shaders.c ${PROJECT_SOURCE_DIR}/shaders/params.facts ${built_in_shaders}
    DEPENDS scripts/embed_files.py shaders/params.facts ${built_in_shaders}
    VERBATIM)
