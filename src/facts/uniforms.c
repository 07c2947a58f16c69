#include "facts/uniforms.h"

#include "ir/constants.h"
#include "ir/decorations.h"
#include "ir/types.h"

static bool is_decorated_with(const sm_module *m, sm_id id, SpvDecoration kind, uint32_t wanted)
{
    uint32_t value;
    return sm_find_decoration(m, id, kind, &value) && value == wanted;
}

static const sm_inst *sole_variable_at(const sm_module *m, sm_uniform_element element)
{
    const sm_inst *found = NULL;
    sm_for_children(global, m, sm_at(m, SM_GLOBALS)) {
        if (global->op != SpvOpVariable || sm_arg(m, global, 0) != SpvStorageClassUniform ||
            !is_decorated_with(m, global->id, SpvDecorationDescriptorSet, element.set) ||
            !is_decorated_with(m, global->id, SpvDecorationBinding, element.binding))
            continue;
        if (found)
            return NULL;
        found = global;
    }
    return found;
}

const char *sm_add_uniform(sm_uniforms *uniforms, const sm_module *m, sm_uniform_element element,
                           sm_operands value)
{
    const sm_inst *variable = sole_variable_at(m, element);
    if (!variable)
        return "there is not exactly one uniform buffer at that set and binding";
    sm_id type =
        sm_walk_type(m, sm_pointee_type(m, variable->type), element.path.words, element.path.count);
    uint32_t width = sm_is_scalar_type(m, type) ? sm_bit_width(m, type) : 0;
    bool is_float = sm_op_of(m, type) == SpvOpTypeFloat;
    if (!width || width > 64 || (is_float && width < 32))
        return "its indices do not lead to an integer, or to a float of 32 or 64 bits";
    if (value.count != (width + 31) / 32)
        return "it has the wrong number of words for that type";

    uint32_t high = value.count > 1 ? value.words[1] : 0;
    if (is_float &&
        sm_classify_float((uint64_t)high << 32 | value.words[0], width) == SM_FLOAT_NOT_FINITE)
        return "the value is not finite";
    const sm_uniform *earlier = sm_find_uniform(uniforms, element);
    if (earlier)
        return sm_words_equal(earlier->words, value.words, value.count)
                   ? NULL
                   : "an earlier fact gives that element another value";

    sm_vector_push(&uniforms->known, (sm_uniform){element.set,
                                                  element.binding,
                                                  uniforms->paths.count,
                                                  element.path.count,
                                                  variable->id,
                                                  type,
                                                  {value.words[0], high},
                                                  value.count});
    sm_vector_append(&uniforms->paths, element.path.words, element.path.count);
    return NULL;
}

const sm_uniform *sm_find_uniform(const sm_uniforms *uniforms, sm_uniform_element element)
{
    for (uint32_t i = 0; i < uniforms->known.count; i++) {
        const sm_uniform *uniform = &uniforms->known.items[i];
        if (uniform->set == element.set && uniform->binding == element.binding &&
            uniform->path_length == element.path.count &&
            sm_words_equal(sm_uniform_path(uniforms, uniform).words, element.path.words,
                           element.path.count))
            return uniform;
    }
    return NULL;
}

bool sm_uniform_matches(const sm_module *m, const sm_uniform *uniform, sm_id id)
{
    const sm_inst *constant = sm_def_as(m, id, SpvOpConstant);
    return constant && constant->type == uniform->type &&
           constant->arg_count == uniform->word_count &&
           sm_words_equal(sm_args(m, constant), uniform->words, uniform->word_count);
}
