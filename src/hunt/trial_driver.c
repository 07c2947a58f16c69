/* A target that is a Vulkan driver. Its worker lasts from one trial to the next. */
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "hunt/trial_parts.h"
#include "ir/binary.h"
#include "run/explain.h"
#include "run/number.h"
#include "run/sources.h"

enum {
    /* Drivers leak. */
    RUNS_PER_WORKER = 500,
    UNORM_TOLERANCE = 2,
};

struct sm_open_device {
    const sm_target *target;
    sm_vulkan_options options;
    sm_vulkan *vulkan;
    uint32_t runs;
    sm_arena arena;
};

void sm_close_devices(sm_trial *trial)
{
    while (trial->devices.count) {
        sm_open_device *device = trial->devices.items[--trial->devices.count];
        if (device->vulkan)
            sm_close_vulkan(device->vulkan);
        sm_arena_free(&device->arena);
        free(device);
    }
}

sm_vulkan *sm_device_for(sm_trial *trial, const sm_order *order, sm_error *error)
{
    const sm_target *target = order->target;
    sm_open_device *device = NULL;
    for (uint32_t i = 0; i < trial->devices.count; i++)
        if (trial->devices.items[i]->target == target)
            device = trial->devices.items[i];
    if (!device) {
        sm_vector_push(&trial->devices, device = sm_allocate(sizeof *device));
        device->target = target;
        device->options =
            (sm_vulkan_options){.icd = target->program,
                                .device = target->device,
                                .worker = trial->worker,
                                .environment = sm_environment_of(target, &device->arena)};
    }
    if (device->vulkan && (target->is_fresh || ++device->runs % RUNS_PER_WORKER == 0)) {
        sm_close_vulkan(device->vulkan);
        device->vulkan = NULL;
    }
    /* A short limit on shaders is none on starting the driver. */
    device->options.limits = trial->limits;
    device->options.limits.seconds = SM_MAX(trial->limits.seconds, 60);
    if (!device->vulkan && !(device->vulkan = sm_open_vulkan(&device->options, error)))
        sm_error_prefix(error, "%s", target->name);
    device->options.limits = sm_limits_for(trial, order);
    return device->vulkan;
}

bool sm_executes_on_device(const sm_order *order)
{
    return order->target->type == SM_VULKAN && order->expected &&
           (sm_has_result(order->expected) || order->on_device);
}

/* A compiler may round otherwise in a variant, and we do not know which words are floats. */
static bool is_close(const sm_part *part, const uint8_t *a, const uint8_t *b)
{
    const sm_texel_format *format = sm_texel_format_of(part->image.format);
    if (format && format->channel.width == 8) {
        for (int i = 0; i < 4; i++)
            if (abs(a[i] - b[i]) > UNORM_TOLERANCE)
                return false;
        return true;
    }
    double x = sm_float_value(sm_read_bits(a, 32), 32), y = sm_float_value(sm_read_bits(b, 32), 32);
    return memcmp(a, b, 4) == 0 || (isnan(x) && isnan(y)) ||
           (fpclassify((float)x) != FP_SUBNORMAL && fpclassify((float)y) != FP_SUBNORMAL &&
            fabs(x - y) <= 1e-3 * fmax(1, fabs(x)));
}

static void compare_with_original(sm_trial *trial, const sm_result *original)
{
    sm_conclude(trial, SM_COMPILED, "it agrees with the original on the device");
    for (const sm_part *a = original->items; a < original->items + original->count; a++) {
        for (const sm_part *b = trial->actual.items; b < trial->actual.items + trial->actual.count;
             b++) {
            uint32_t size = sm_order_parts(a, b) ? 0 : SM_MIN(a->bytes.count, b->bytes.count);
            for (uint32_t at = 0; at + 4 <= size; at += 4) {
                if (is_close(a, a->bytes.items + at, b->bytes.items + at))
                    continue;
                sm_name_part(a, &trial->difference);
                sm_text_format(&trial->difference,
                               " differs at offset %u\n  the original gives 0x%08x\n"
                               "  the variant gives  0x%08x\n",
                               at, (uint32_t)sm_read_bits(a->bytes.items + at, 32),
                               (uint32_t)sm_read_bits(b->bytes.items + at, 32));
                sm_conclude(trial, SM_WRONG_RESULT, "");
                return;
            }
        }
    }
}

static void judge(sm_trial *trial, const sm_order *order, const sm_device_outcome *outcome)
{
    static const sm_ending endings[] = {[SM_DEVICE_TIMED_OUT] = SM_TIMED_OUT,
                                        [SM_DEVICE_OUT_OF_MEMORY] = SM_OUT_OF_MEMORY,
                                        [SM_DEVICE_STOPPED] = SM_STOPPED};
    sm_outcome *as_program = &trial->outcome;
    as_program->ending = outcome->signal ? SM_SIGNALLED : endings[outcome->ending];
    as_program->status = outcome->signal ? outcome->signal : outcome->ending != SM_DEVICE_DONE;
    as_program->output.count = 0;
    sm_text_add(&as_program->output, sm_text_string(&outcome->log));
    if (outcome->ending != SM_DEVICE_DONE)
        sm_text_format(&as_program->output, "error: %s\n", sm_text_string(&outcome->message));

    if (outcome->ending == SM_DEVICE_UNSUPPORTED) {
        sm_conclude(trial, SM_SKIPPED, sm_text_string(&outcome->message));
    } else if (as_program->status || sm_has_sanitizer_report(as_program)) {
        sm_judge_failure(trial, order->target);
        if (trial->result == SM_ERROR && outcome->ending != SM_DEVICE_ERROR)
            trial->result = SM_CRASH;
    } else if (!sm_executes_on_device(order)) {
        sm_conclude(trial, SM_COMPILED,
                    order->target->type == SM_VULKAN ? sm_why_no_result(order->expected)
                                                     : "the target only compiles");
    } else if (order->on_device) {
        compare_with_original(trial, order->on_device);
    } else {
        sm_judge_result(trial, order->expected, NULL);
    }
}

bool sm_try_driver(sm_trial *trial, const sm_order *order, const sm_words *module, sm_error *error)
{
    sm_inputs inputs = {0};
    sm_launch launch = {0};
    sm_device_outcome outcome = {0};
    sm_error complaint;
    if (sm_executes_on_device(order))
        sm_inputs_copy(&inputs, &order->expected->inputs);
    sm_vulkan *vulkan = sm_device_for(trial, order, error);
    bool ok = vulkan && sm_module_read(&trial->module, module, error);
    trial->outcome.output.count = 0;
    if (!vulkan && sm_is_stopped(trial->limits)) {
        sm_conclude(trial, SM_INTERRUPTED, "");
        ok = true;
    } else if (ok && !sm_is_vulkan(order->environment)) {
        sm_conclude(trial, SM_SKIPPED, "the shader is not valid for Vulkan");
    } else if (ok && !(sm_executes_on_device(order) ? sm_prepare_launch : sm_prepare_pipeline)(
                         &launch, &trial->module, NULL, &inputs, &complaint)) {
        sm_conclude(trial, SM_SKIPPED, complaint.message);
    } else if (ok && (ok = sm_run_on_vulkan(vulkan, &launch,
                                            sm_executes_on_device(order) ? &trial->actual : NULL,
                                            &outcome, error))) {
        judge(trial, order, &outcome);
    }
    sm_vector_free(&outcome.message);
    sm_vector_free(&outcome.log);
    sm_interface_free(&launch.interface);
    sm_inputs_free(&inputs);
    return ok;
}

sm_word_list sm_in_process_command(sm_trial *trial, const sm_order *order)
{
    const sm_target *target = order->target;
    const char *const words[][2] = {
        {trial->worker[0], "run"},
        {"{in}", "--in-process"},
        {"--icd", target->program},
        {"--device", target->device},
        {sm_executes_on_device(order) ? "--inputs" : "--on=vulkan",
         sm_executes_on_device(order) ? "{scratch}/inputs.json" : "--compile-only"},
    };
    sm_word_list command = {0};
    for (size_t i = 0; i < 2 * SM_COUNT_OF(words); i++)
        if (words[i / 2][1])
            sm_list_push(&trial->arena, &command, words[i / 2][i % 2]);
    if (sm_executes_on_device(order)) {
        sm_text json = {0};
        sm_inputs_to_json(&order->expected->launch, &json);
        sm_write_file(sm_arena_format(&trial->arena, "%s/inputs.json", trial->folder), json.items,
                      json.count, &(sm_error){0});
        sm_vector_free(&json);
    }
    return command;
}
