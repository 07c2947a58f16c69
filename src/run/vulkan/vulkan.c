/* Hands each shader to the device, in this process or in a worker. */
#include "run/vulkan/vulkan.h"

#include "ir/binary.h"
#include "process/message.h"
#include "process/worker.h"
#include "run/vulkan/job.h"

enum {
    OPENING_SECONDS = 120
};

struct sm_vulkan {
    const sm_vulkan_options *options;
    sm_text description;
    sm_vk_device *device; /* without a worker */
    sm_worker worker;
    sm_outcome ending;
    sm_bytes request, reply;
    sm_words words;
};

static void pack_inputs(sm_bytes *message, const sm_inputs *inputs)
{
    sm_pack(message, inputs->groups);
    sm_pack(message, inputs->width);
    sm_pack(message, inputs->height);
    sm_pack(message, inputs->format);
    sm_pack_vector(message, &inputs->specializations);
    sm_pack_vector(message, &inputs->stage_inputs);
    sm_pack_vector(message, &inputs->bound);
    for (uint32_t i = 0; i < inputs->bound.count; i++)
        sm_pack_vector(message, &inputs->bound.items[i].bytes);
}

static void unpack_inputs(sm_unpacker *from, sm_inputs *inputs)
{
    sm_unpack(from, inputs->groups);
    sm_unpack(from, inputs->width);
    sm_unpack(from, inputs->height);
    sm_unpack(from, inputs->format);
    sm_unpack_vector(from, &inputs->specializations);
    sm_unpack_vector(from, &inputs->stage_inputs);
    sm_unpack_vector(from, &inputs->bound);
    for (uint32_t i = 0; i < inputs->bound.count; i++) {
        inputs->bound.items[i].bytes = (sm_bytes){0};
        sm_unpack_vector(from, &inputs->bound.items[i].bytes);
    }
}

/* The worker's side. The first request opens the device, and each later one is a shader. */

typedef struct {
    sm_vk_device *device;
    sm_words words;
    sm_module module;
    sm_device_outcome outcome;
} server;

static void answer_opening(server *s, sm_unpacker *from, sm_bytes *reply)
{
    sm_vulkan_options options = {0};
    const char *icd = sm_unpack_string(from), *device = sm_unpack_string(from);
    options.icd = *icd ? icd : NULL;
    options.device = *device ? device : NULL;
    sm_unpack(from, options.validate);

    sm_error error = {0};
    s->device = sm_vk_open_device(&options, &error);
    sm_pack(reply, error.code);
    sm_pack_string(reply, s->device ? s->device->description : error.message);
}

static void answer_shader(server *s, sm_unpacker *from, sm_bytes *reply)
{
    sm_inputs inputs = {0};
    sm_launch launch = {.module = &s->module, .inputs = &inputs};
    sm_result result = {0};
    bool runs;
    sm_unpack(from, runs);
    const char *entry_point = sm_unpack_string(from);
    sm_unpack_vector(from, &s->words);
    unpack_inputs(from, &inputs);

    sm_error error;
    if (sm_module_read(&s->module, &s->words, &error) &&
        sm_reflect(&launch.interface, &s->module, entry_point, &inputs.specializations, &error))
        sm_vk_execute(s->device, &launch, runs ? &result : NULL, &s->outcome);
    else
        sm_vk_conclude(&s->outcome, SM_DEVICE_UNSUPPORTED, "%s", error.message);

    sm_pack(reply, s->outcome.ending);
    sm_pack_string(reply, sm_text_string(&s->outcome.message));
    for (uint32_t i = 0; i < result.count; i++)
        sm_pack_vector(reply, &result.items[i].bytes);
    sm_result_free(&result);
    sm_interface_free(&launch.interface);
    sm_inputs_free(&inputs);
}

static void answer(void *context, const sm_bytes *request, sm_bytes *reply)
{
    server *s = context;
    sm_unpacker from = sm_start_unpacking(request);
    (s->device ? answer_shader : answer_opening)(s, &from, reply);
}

bool sm_serve_vulkan(sm_error *error)
{
    server s = {0};
    bool ok = sm_serve_requests(answer, &s, error);
    sm_vk_close_device(s.device);
    sm_vector_free(&s.words);
    sm_module_free(&s.module);
    sm_vector_free(&s.outcome.message);
    return ok;
}

/* The parent's side. */

static void explain_silence(const sm_outcome *ending, sm_limits limits, sm_device_outcome *outcome)
{
    switch (ending->ending) {
    case SM_EXITED:
        sm_vk_conclude(outcome, SM_DEVICE_CRASHED, "the driver exited with status %d",
                       ending->status);
        break;
    case SM_SIGNALLED:
        sm_vk_conclude(outcome, SM_DEVICE_CRASHED, "the driver crashed: %s",
                       strsignal(ending->status));
        outcome->signal = ending->status;
        break;
    case SM_TIMED_OUT:
        sm_vk_conclude(outcome, SM_DEVICE_TIMED_OUT, "the driver took more than %g s",
                       limits.seconds);
        break;
    case SM_OUT_OF_MEMORY:
        sm_vk_conclude(outcome, SM_DEVICE_OUT_OF_MEMORY, "the driver took more than %u MiB",
                       limits.resident_mib);
        break;
    case SM_STOPPED:
        sm_vk_conclude(outcome, SM_DEVICE_STOPPED, "stopped");
        break;
    }
}

static bool open_in_worker(sm_vulkan *v, sm_error *error)
{
    const sm_vulkan_options *options = v->options;
    if (!sm_start_worker(&v->worker, options->worker, options->environment, error))
        return false;
    v->request.count = 0;
    sm_pack_string(&v->request, options->icd ? options->icd : "");
    sm_pack_string(&v->request, options->device ? options->device : "");
    sm_pack(&v->request, options->validate);

    sm_limits limits = {.seconds = OPENING_SECONDS, .stop = options->limits.stop};
    if (!sm_ask_worker(&v->worker, &v->request, limits, &v->reply, &v->ending)) {
        sm_device_outcome outcome = {0};
        explain_silence(&v->ending, limits, &outcome);
        const char *log = sm_text_string(&v->ending.output);
        sm_error_set(error, SM_ERROR_SYSTEM, "cannot open %s: %s%s%.*s",
                     options->icd ? options->icd : "Vulkan", sm_text_string(&outcome.message),
                     *log ? ": " : "", (int)strcspn(log, "\n"), log);
        sm_vector_free(&outcome.message);
        return false;
    }
    sm_unpacker from = sm_start_unpacking(&v->reply);
    sm_error_code code;
    sm_unpack(&from, code);
    const char *text = sm_unpack_string(&from);
    if (code) {
        sm_stop_worker(&v->worker);
        return sm_fail(error, code, "%s", text);
    }
    if (!v->description.count)
        sm_text_add(&v->description, text);
    return true;
}

static bool ensure_open(sm_vulkan *v, sm_error *error)
{
    if (v->options->worker)
        return sm_worker_is_running(&v->worker) || open_in_worker(v, error);
    if (!v->device)
        v->device = sm_vk_open_device(v->options, error);
    if (v->device && !v->description.count)
        sm_text_add(&v->description, v->device->description);
    return v->device;
}

static void shut(sm_vulkan *v)
{
    sm_stop_worker(&v->worker);
    sm_vk_close_device(v->device);
    v->device = NULL;
}

sm_vulkan *sm_open_vulkan(const sm_vulkan_options *options, sm_error *error)
{
    sm_vulkan *v = sm_allocate(sizeof *v);
    v->options = options;
    if (ensure_open(v, error))
        return v;
    sm_close_vulkan(v);
    return NULL;
}

void sm_close_vulkan(sm_vulkan *vulkan)
{
    if (!vulkan)
        return;
    shut(vulkan);
    sm_vector_free(&vulkan->description);
    sm_vector_free(&vulkan->ending.output);
    sm_vector_free(&vulkan->request);
    sm_vector_free(&vulkan->reply);
    sm_vector_free(&vulkan->words);
    free(vulkan);
}

const char *sm_vulkan_description(const sm_vulkan *vulkan)
{
    return sm_text_string(&vulkan->description);
}

/* A driver may have scribbled over the worker, so its reply is not trusted. */
static bool take_reply(const sm_bytes *reply, sm_result *result, sm_device_outcome *outcome)
{
    sm_unpacker from = sm_start_unpacking(reply);
    sm_device_ending ending;
    sm_unpack(&from, ending);
    sm_vk_conclude(outcome, ending, "%s", sm_unpack_string(&from));
    for (uint32_t i = 0; result && ending == SM_DEVICE_DONE && i < result->count; i++) {
        sm_bytes *bytes = &result->items[i].bytes;
        uint32_t size;
        const void *block = sm_unpack_block(&from, &size);
        if (size != bytes->count)
            return false;
        if (size)
            memcpy(bytes->items, block, size);
    }
    return !from.damaged && ending <= SM_DEVICE_LOST;
}

static void execute_in_worker(sm_vulkan *v, const sm_launch *launch, sm_result *result,
                              sm_device_outcome *outcome)
{
    bool runs = result;
    if (runs)
        sm_start_result(result, launch);
    sm_module_write(launch->module, &v->words);
    v->request.count = 0;
    sm_pack(&v->request, runs);
    sm_pack_string(&v->request, launch->interface.name);
    sm_pack_vector(&v->request, &v->words);
    pack_inputs(&v->request, launch->inputs);

    if (!sm_ask_worker(&v->worker, &v->request, v->options->limits, &v->reply, &v->ending))
        explain_silence(&v->ending, v->options->limits, outcome);
    else if (!take_reply(&v->reply, result, outcome))
        sm_vk_conclude(outcome, SM_DEVICE_CRASHED, "the driver damaged its process's memory");
    sm_text_add(&outcome->log, sm_text_string(&v->ending.output));
}

bool sm_run_on_vulkan(sm_vulkan *vulkan, const sm_launch *launch, sm_result *result,
                      sm_device_outcome *outcome, sm_error *error)
{
    outcome->log.count = 0;
    outcome->signal = 0;
    if (!ensure_open(vulkan, error)) {
        explain_silence(&vulkan->ending, vulkan->options->limits, outcome);
        return outcome->ending == SM_DEVICE_STOPPED;
    }
    if (vulkan->device)
        sm_vk_execute(vulkan->device, launch, result, outcome);
    else
        execute_in_worker(vulkan, launch, result, outcome);
    if (outcome->ending == SM_DEVICE_LOST || outcome->ending == SM_DEVICE_CRASHED)
        shut(vulkan);
    return true;
}
