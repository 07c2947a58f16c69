#include "support.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/message.h"
#include "process/worker.h"
#include "run/vulkan/vulkan.h"

static const char *const toy[] = {"/proc/self/exe", "toy", NULL};
static const sm_limits patient = {.seconds = 120};

/* The toy worker obeys the first word of a request, and then gives the request back. */
static void answer(void *context, const sm_bytes *request, sm_bytes *reply)
{
    const char *order = (const char *)request->items;
    uint32_t *answered = context;
    printf("heard %.5s\n", order);
    if (strcmp(order, "crash") == 0) {
        fputs("last words\n", stderr);
        raise(SIGUSR1);
    }
    if (strcmp(order, "exit") == 0)
        _exit(7);
    if (strcmp(order, "grow") == 0)
        sm_vector_append(reply, NULL, 300 << 20);
    if (strcmp(order, "orphan") == 0)
        kill(getppid(), SIGKILL);
    while (strcmp(order, "hang") == 0 || strcmp(order, "grow") == 0 || strcmp(order, "orphan") == 0)
        pause();
    for (int i = 0; strcmp(order, "flood") == 0 && i < 100000; i++)
        puts("and so on");
    const char *home = getenv("HOME");
    if (strcmp(order, "count") == 0)
        sm_vector_push(reply, (uint8_t)(*answered));
    else if (strcmp(order, "home") == 0)
        sm_pack_string(reply, home ? home : "");
    else
        sm_vector_copy(reply, request);
    ++*answered;
}

typedef struct {
    sm_worker worker;
    sm_bytes request, reply;
    sm_outcome outcome;
} client;

static bool ask(client *c, const char *order, size_t padding, sm_limits limits)
{
    sm_error error;
    if (!sm_worker_is_running(&c->worker))
        require(sm_start_worker(&c->worker, toy, (const char *[]){"HOME=/elsewhere", NULL}, &error),
                &error);
    c->request.count = 0;
    sm_vector_append(&c->request, order, strlen(order) + 1);
    for (size_t i = 0; i < padding; i++)
        sm_vector_push(&c->request, (uint8_t)(i % 251));
    return sm_ask_worker(&c->worker, &c->request, limits, &c->reply, &c->outcome);
}

static uint32_t answered_before(client *c)
{
    assert_true(ask(c, "count", 0, patient));
    assert_int_equal(c->reply.count, 1);
    return c->reply.items[0];
}

static void finish(client *c)
{
    sm_stop_worker(&c->worker);
    sm_vector_free(&c->request);
    sm_vector_free(&c->reply);
    sm_vector_free(&c->outcome.output);
}

TEST(replies_are_whole_whatever_is_printed)
{
    client c = {0};
    assert_true(ask(&c, "flood", 3 << 20, patient));
    assert_int_equal(c.reply.count, c.request.count);
    assert_memory_equal(c.reply.items, c.request.items, c.request.count);
    assert_in_range(c.outcome.output.count, 1000, 300000);
    assert_true(ask(&c, "home", 0, patient));
    assert_string_equal(sm_text_string(&c.outcome.output), "heard home\n");
    sm_unpacker from = sm_start_unpacking(&c.reply);
    assert_string_equal(sm_unpack_string(&from), "/elsewhere");
    assert_false(from.damaged);
    assert_string_equal(sm_unpack_string(&from), "");
    assert_true(from.damaged);
    assert_int_equal(answered_before(&c), 2);
    finish(&c);
}

static void assert_ends(client *c, const char *order, sm_limits limits, sm_ending ending,
                        int status)
{
    assert_false(ask(c, order, 0, limits));
    assert_int_equal(c->outcome.ending, ending);
    assert_int_equal(c->outcome.status, status);
    assert_false(sm_worker_is_running(&c->worker));
}

TEST(each_ending_is_told_apart_and_survived)
{
    client c = {0};
    atomic_bool stop = true;
    assert_ends(&c, "crash", patient, SM_SIGNALLED, SIGUSR1);
    assert_string_equal(sm_text_string(&c.outcome.output), "last words\n");
    assert_ends(&c, "exit", patient, SM_EXITED, 7);
    assert_ends(&c, "hang", (sm_limits){.seconds = 0.2}, SM_TIMED_OUT, SIGKILL);
    assert_ends(&c, "hang", (sm_limits){.stop = &stop}, SM_STOPPED, SIGKILL);
    assert_ends(&c, "grow", (sm_limits){.seconds = 120, .resident_mib = 200}, SM_OUT_OF_MEMORY,
                SIGKILL);
    assert_int_equal(answered_before(&c), 0);
    finish(&c);
}

TEST(a_death_between_requests_raises_no_sigpipe_and_is_noticed)
{
    client c = {0};
    for (int noticing = 0; noticing < 2; noticing++) {
        assert_int_equal(answered_before(&c), 0);
        siginfo_t info;
        kill(c.worker.child.process, SIGTERM);
        waitid(P_PID, (id_t)c.worker.child.process, &info, WEXITED | WNOWAIT);
        if (noticing)
            continue;
        assert_false(sm_ask_worker(&c.worker, &c.request, patient, &c.reply, &c.outcome));
        assert_int_equal(c.outcome.status, SIGTERM);
    }
    assert_int_equal(answered_before(&c), 0);
    finish(&c);
}

static void *ask_often(void *context)
{
    for (int i = 0; i < 50 && ask(context, "echo", 1000, patient); i++)
        continue;
    return NULL;
}

TEST(workers_outlive_the_threads_that_started_them)
{
    client clients[3] = {0};
    pthread_t threads[SM_COUNT_OF(clients)];
    for (size_t i = 0; i < SM_COUNT_OF(clients); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, ask_often, &clients[i]), 0);
    for (size_t i = 0; i < SM_COUNT_OF(clients); i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(answered_before(&clients[i]), 50);
        finish(&clients[i]);
    }
}

TEST(a_busy_worker_dies_with_its_parent)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    fflush(NULL);
    if (fork() == 0)
        _exit(ask(&(client){0}, "orphan", 0, patient));
    alarm(120);
    for (int i = 0, status; i < 2; i++) {
        assert_true(wait(&status) > 0);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    }
    alarm(0);
}

TEST(a_driver_is_started_again_after_a_timeout)
{
    sm_vulkan_options options = {.device = "llvmpipe",
                                 .worker = (const char *[]){"/proc/self/exe", "vulkan", NULL}};
    sm_error error;
    sm_vulkan *vulkan = sm_open_vulkan(&options, &error);
    if (!vulkan)
        skip();
    sm_shader shader = shader_from_text(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Fragment %main \"main\" %out\nOpExecutionMode %main OriginUpperLeft\n"
        "OpDecorate %out Location 0\n%void = OpTypeVoid\n%fn = OpTypeFunction %void\n"
        "%int = OpTypeInt 32 1\n%seven = OpConstant %int 7\n%to_int = OpTypePointer Output %int\n"
        "%out = OpVariable %to_int Output\n%main = OpFunction %void None %fn\n%entry = OpLabel\n"
        "OpStore %out %seven\nOpReturn\nOpFunctionEnd\n");
    sm_inputs inputs = {0};
    sm_launch launch = {0};
    sm_result result = {0};
    sm_device_outcome outcome = {0};
    require(sm_prepare_launch(&launch, &shader.state.module, NULL, &inputs, &error), &error);
    for (int round = 0; round < 4; round++) {
        bool hurried = round == 1;
        options.limits.seconds = hurried ? 1e-9 : 120;
        require(sm_run_on_vulkan(vulkan, &launch, &result, &outcome, &error), &error);
        assert_int_equal(outcome.ending, hurried ? SM_DEVICE_TIMED_OUT : SM_DEVICE_DONE);
        assert_int_equal(result.items[0].bytes.items[0], hurried ? 0 : 7);
    }
    sm_close_vulkan(vulkan);
    sm_vector_free(&outcome.message);
    sm_vector_free(&outcome.log);
    sm_result_free(&result);
    sm_interface_free(&launch.interface);
    sm_inputs_free(&inputs);
    sm_shader_free(&shader);
}

int main(int argc, char **argv)
{
    sm_error error;
    if (argc > 1 && strcmp(argv[1], "toy") == 0)
        return !sm_serve_requests(answer, &(uint32_t){0}, &error);
    if (argc > 1)
        return !sm_serve_vulkan(&error);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replies_are_whole_whatever_is_printed),
        cmocka_unit_test(each_ending_is_told_apart_and_survived),
        cmocka_unit_test(a_death_between_requests_raises_no_sigpipe_and_is_noticed),
        cmocka_unit_test(workers_outlive_the_threads_that_started_them),
        cmocka_unit_test(a_busy_worker_dies_with_its_parent),
        cmocka_unit_test(a_driver_is_started_again_after_a_timeout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
