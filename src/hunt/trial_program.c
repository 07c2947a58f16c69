/* A target that is a program: it compiles, its output is validated, and that is interpreted. */
#include <string.h>

#include "base/file.h"
#include "hunt/trial_parts.h"
#include "ir/binary.h"
#include "run/explain.h"
#include "shader/limits.h"

enum {
    LEAST_STEP_LIMIT = 30 * 1000 * 1000,
    STEP_FACTOR = 100,
    /* No sound compiler makes a module this much slower. */
    SLOWDOWN = 20,
};

static bool run(sm_trial *trial, const sm_order *order, sm_word_list words, sm_error *error)
{
    bool is_compiler = words.items[0] == order->target->program;
    return sm_run_command(sm_fill_in(words, trial->folder, &trial->arena),
                          is_compiler ? sm_environment_of(order->target, &trial->arena) : NULL,
                          sm_limits_for(trial, order), &trial->outcome, error);
}

static void judge_checker(sm_trial *trial, const sm_target *target)
{
    sm_judge_failure(trial, target);
    if (trial->result == SM_CRASH || trial->result == SM_TIMEOUT)
        sm_conclude(trial, SM_SKIPPED, "the checker crashed or did not finish");
    else if (trial->outcome.ending == SM_EXITED)
        /* "Not supported in this stage" is the compiler's fault; a missing extension is not. */
        trial->result = strstr(trial->signature.text, "extension not supported")
                            ? SM_SKIPPED
                            : SM_INVALID_OUTPUT;
}

typedef enum {
    OUTPUT_LOADED,
    OUTPUT_INVALID,
    OUTPUT_BEYOND_US, /* it may well be valid */
} output_state;

static bool is_valid_output(const sm_words *words, sm_environment environment, sm_error *complaint)
{
    if (sm_validate(words, environment, complaint))
        return true;
    /* A compiler may write a later version than it was given. */
    environment.name = NULL;
    return strstr(complaint->message, "binary version") &&
           sm_choose_environment(words, &environment, complaint);
}

/* Whatever is new in SPIR-V has to be declared, which tells it from damage. */
static bool declares_something_newer(const sm_words *words)
{
    if (words->count <= SM_HEADER_WORDS || words->items[1] >> 16 != 1)
        return false;
    sm_words start = {words->items, .count = SM_HEADER_WORDS};
    while (start.count + 1 < words->count &&
           words->items[start.count] == (2u << SpvWordCountShift | SpvOpCapability))
        start.count += 2;
    sm_error complaint;
    return sm_minor_version_of(words) > sm_grammar_minor_version ||
           (!sm_validate(&start, sm_universal_for(words, (sm_environment){0}), &complaint) &&
            strstr(complaint.message, "Invalid capability operand"));
}

/* Leaves it in the trial's module. */
static output_state load_output(sm_trial *trial, const sm_order *order, sm_error *complaint)
{
    sm_bytes bytes = {0};
    sm_words words = {0};
    const char *path = sm_arena_format(&trial->arena, "%s/out.spv", trial->folder);
    output_state state = OUTPUT_BEYOND_US;
    if (!sm_file_exists(path)) {
        sm_error_set(complaint, SM_ERROR_INPUT, "it wrote no module");
        state = OUTPUT_INVALID;
    } else if (sm_read_file(path, &bytes, complaint)) {
        bool is_read = sm_words_from_bytes(bytes.items, bytes.count, &words, complaint);
        bool is_parsed = is_read && sm_module_read(&trial->module, &words, complaint);
        if (is_parsed && !sm_check_limits(&trial->module, complaint))
            state = OUTPUT_BEYOND_US;
        else if (is_parsed && is_valid_output(&words, order->environment, complaint))
            state = OUTPUT_LOADED;
        else if (!is_read || !declares_something_newer(&words))
            state = OUTPUT_INVALID;
    }
    sm_vector_free(&bytes);
    sm_vector_free(&words);
    return state;
}

/* Compilers speculate divisions and loads that cannot trap on their machines, so only what must
 * change the result counts. */
static bool spoils_result(sm_interpretation run)
{
    return run.conclusion == SM_UNDEFINED_BEHAVIOUR &&
           (run.fault == SM_UNDEFINED_OUTPUT || run.fault == SM_REACHED_UNREACHABLE);
}

static bool finishes_within(const sm_words *module, const sm_inputs *inputs, uint64_t steps)
{
    sm_baseline run = {.step_limit = steps};
    bool finishes =
        sm_take_baseline_of(&run, module, inputs, &(sm_error){0}) && sm_has_result(&run);
    sm_baseline_free(&run);
    return finishes;
}

static void interpret_output(sm_trial *trial, const sm_baseline *expected, const sm_words *input)
{
    sm_inputs inputs = {0};
    sm_launch launch = {0};
    sm_error ignored;
    sm_inputs_copy(&inputs, &expected->inputs);
    sm_conclude(trial, SM_COMPILED, "the interpreter cannot judge the output");
    if (sm_prepare_launch(&launch, &trial->module, NULL, &inputs, &ignored)) {
        sm_interpretation run = sm_interpret(
            &launch, SM_MAX(STEP_FACTOR * expected->interpretation.steps, LEAST_STEP_LIMIT),
            &trial->actual);
        if (run.conclusion == SM_FINISHED) {
            sm_judge_result(trial, expected, &launch);
        } else if (spoils_result(run) ||
                   (run.conclusion == SM_OUT_OF_STEPS &&
                    finishes_within(input, &expected->inputs, run.steps / SLOWDOWN))) {
            sm_result_free(&trial->actual);
            sm_text_add(&trial->difference, "The compiler's output is at fault: ");
            sm_explain_interpretation(&run, &launch, &trial->difference);
            sm_conclude(trial, SM_WRONG_RESULT, "");
            trial->needs_us = true;
        } else if (run.conclusion == SM_UNDEFINED_BEHAVIOUR) {
            sm_conclude(trial, SM_COMPILED,
                        sm_arena_format(&trial->arena, "the output has undefined behaviour (%s)",
                                        sm_fault_name(run.fault)));
        }
    }
    sm_interface_free(&launch.interface);
    sm_inputs_free(&inputs);
}

static void reject_output(sm_trial *trial, const sm_error *complaint)
{
    sm_outcome ours = {.status = 1};
    sm_text_format(&ours.output, "error: %s\n", complaint->message);
    sm_text_add(&trial->outcome.output, ours.output.items);
    trial->signature = sm_signature_of(&ours, trial->folder);
    trial->result = SM_INVALID_OUTPUT;
    trial->needs_us = true;
    sm_vector_free(&ours.output);
}

static bool judge_output(sm_trial *trial, const sm_order *order, const sm_words *input,
                         sm_word_list validator, sm_error *error)
{
    sm_error complaint;
    output_state state = load_output(trial, order, &complaint);
    if (state == OUTPUT_LOADED && order->expected && sm_has_result(order->expected)) {
        interpret_output(trial, order->expected, input);
    } else if (state == OUTPUT_LOADED) {
        sm_conclude(trial, SM_COMPILED, sm_why_no_result(order->expected));
    } else if (state == OUTPUT_BEYOND_US) {
        sm_conclude(trial, SM_COMPILED, "the output is past spvmorph's limits or grammar");
    } else if (order->target->type == SM_SPIRV_CROSS) {
        sm_conclude(trial, SM_COMPILED, "glslang's own output is invalid");
    } else if (!validator.count) {
        reject_output(trial, &complaint);
    } else {
        /* The validator that the compiler's makers have must agree, and makes the report. */
        if (!run(trial, order, validator, error))
            return false;
        if (sm_succeeded(&trial->outcome))
            sm_conclude(trial, SM_COMPILED, "spirv-val accepts the output, and spvmorph does not");
        else
            judge_checker(trial, order->target);
    }
    return true;
}

bool sm_try_program(sm_trial *trial, const sm_order *order, const sm_words *module, sm_error *error)
{
    const sm_target *target = order->target;
    sm_commands commands =
        sm_commands_for(target, order->flags, order->environment, module, &trial->arena);
    if (!sm_write_input(trial, module, error) || !run(trial, order, commands.compile, error))
        return false;
    if (!sm_succeeded(&trial->outcome) || sm_has_sanitizer_report(&trial->outcome)) {
        sm_judge_failure(trial, target);
        /* HLSL and MSL lack much that SPIR-V has, and SPIRV-Cross says so in many ways. */
        if (trial->result == SM_ERROR && target->type == SM_SPIRV_CROSS && !commands.gives_module)
            trial->result = SM_SKIPPED;
        return true;
    }
    if (!commands.gives_module) {
        sm_conclude(trial, SM_COMPILED, "its output is not SPIR-V");
        return true;
    }
    if (target->type != SM_SPIRV_CROSS)
        return judge_output(trial, order, module, commands.check, error);
    if (!run(trial, order, commands.check, error))
        return false;
    if (sm_succeeded(&trial->outcome))
        return judge_output(trial, order, module, (sm_word_list){0}, error);
    judge_checker(trial, target);
    return true;
}
