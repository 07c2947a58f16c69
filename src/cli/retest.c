#include "hunt/retest.h"
#include "base/file.h"
#include "cli/targets.h"
#include "hunt/record.h"

enum {
    /* What `git bisect run` makes of an exit status. */
    BISECT_BAD = 1,
    BISECT_SKIP = 125,
};

typedef struct {
    sm_retest_options options;
    const char *junit;
    bool bisects, is_gate, records, is_verbose;
    SM_LIST(sm_retest) retests;
} job;

static bool list_findings(sm_invocation *call, job *j, const char *folder)
{
    if (sm_file_exists(sm_arena_format(&call->arena, "%s/repro.sh", folder))) {
        sm_list_push(&call->arena, &j->retests, (sm_retest){folder, .title = folder});
        return true;
    }
    sm_report report = {0};
    sm_store *store = sm_store_open(folder, &call->error);
    bool ok = store && sm_store_report(store, &call->arena, &report, &call->error);
    sm_store_close(store);
    for (uint32_t i = 0; ok && i < report.findings.count; i++) {
        const sm_finding *finding = &report.findings.items[i];
        sm_list_push(
            &call->arena, &j->retests,
            (sm_retest){sm_arena_format(&call->arena, "%s/%s", folder, finding->dir),
                        .title = sm_arena_format(&call->arena, "%s, %s: %s", finding->fault.target,
                                                 finding->fault.kind, finding->fault.signature)});
    }
    return ok;
}

static bool retest_all(sm_invocation *call, job *j, sm_limits limits)
{
    sm_guard_process guard;
    bool ok = sm_start_guard(&guard, &call->arena, &call->error);
    limits.guard = &guard;
    sm_trial trial = {sm_arena_format(&call->arena, "%s/0", ok ? guard.scratch : ""), limits,
                      .worker = sm_worker_arguments(&call->arena)};
    for (uint32_t i = 0; ok && i < j->retests.count; i++) {
        sm_retest *retest = &j->retests.items[i];
        sm_run_retest(retest, &trial, &j->options, &call->arena);
        ok = (!sm_is_stopped(limits) || sm_fail_input(&call->error, "interrupted")) &&
             (!j->records || sm_record_retest(retest, &call->error));
        if (ok)
            printf("%s%s: %s\n    %s%s%s\n", j->is_verbose ? retest->log : "",
                   sm_retest_summary(retest), retest->title, retest->folder,
                   *retest->reason ? "\n    " : "", retest->reason);
    }
    sm_trial_free(&trial);
    sm_end_guard(&guard);
    return ok;
}

static bool write_junit(sm_invocation *call, const job *j)
{
    sm_text xml = {0};
    sm_retests_as_junit(j->retests.items, j->retests.count, &xml);
    bool ok = sm_write_file(j->junit, xml.items, xml.count, &call->error);
    sm_vector_free(&xml);
    return ok;
}

static bool give_verdict(sm_invocation *call, const job *j)
{
    uint32_t counts[SM_NOT_TRIED + 1] = {0}, changes = 0;
    for (uint32_t i = 0; i < j->retests.count; i++) {
        counts[j->retests.items[i].verdict]++;
        changes += sm_has_changed(&j->retests.items[i]);
    }
    printf("%u there, %u fixed, %u unclear, %u not tried.\n", counts[SM_STILL_THERE],
           counts[SM_FIXED], counts[SM_CANNOT_TELL], counts[SM_NOT_TRIED]);
    fflush(stdout);
    if (j->retests.count && counts[SM_NOT_TRIED] == j->retests.count)
        return sm_fail_input(&call->error, "no finding is for a target of that type");
    if (j->bisects && counts[SM_STILL_THERE]) {
        call->failure_status = BISECT_BAD;
        return sm_fail_input(&call->error, "the fault is there");
    }
    if (j->bisects)
        return (counts[SM_FIXED] && !counts[SM_CANNOT_TELL]) ||
               sm_fail_input(&call->error, "this build cannot be judged");
    return !(j->is_gate || j->junit) || j->records || !changes ||
           sm_fail_input(&call->error, "%u changed from the recorded state; --record accepts that",
                         changes);
}

static bool run(sm_invocation *call)
{
    job j = {0};
    sm_target_options targets = SM_NEW_TARGET_OPTIONS;
    const sm_option options[] = {
        SM_TARGET_OPTIONS(&targets),
        {"--program", NULL, "PATH",
         "a compiler or a driver's JSON file, in the place of the recorded one",
         .text = &j.options.program},
        {"--module", NULL, "FILE", "in the place of the reduced one", .text = &j.options.module},
        {"--bisect", NULL, NULL,
         "exit 1 if a fault is there, 0 if none is, and 125 if that is unclear",
         .flag = &j.bisects},
        {"--gate", NULL, NULL, "exit 1 on any change from the recorded state", .flag = &j.is_gate},
        {"--junit", NULL, "FILE", "the same, and write a JUnit report", .text = &j.junit},
        {"--record", NULL, NULL, "make these results the recorded state", .flag = &j.records},
        {"--verbose", "-v", NULL, "also print what each run gave", .flag = &j.is_verbose},
        {0},
    };
    if (!sm_parse_options(call, options))
        return false;
    j.options.seconds = targets.has_timeout ? targets.seconds : 0;
    j.options.resident_mib = targets.has_memory ? (uint32_t)targets.memory : 0;
    /* A build that is missing or broken must not pass for one that has the fault. */
    call->failure_status = j.bisects ? BISECT_SKIP : 0;
    return sm_open_targets(call, &targets, &j.options.targets) &&
           list_findings(call, &j, call->operands.items[0]) &&
           retest_all(call, &j, sm_limits_of(&targets)) && (!j.junit || write_junit(call, &j)) &&
           give_verdict(call, &j);
}

const sm_command sm_retest_command = {
    .name = "retest",
    .usage = "retest DIR [--target T] [--bisect] [--junit FILE] [OPTION...]",
    .summary = "Says which findings another build has fixed; DIR is a hunt's or one finding's",
    .run = run,
    .fewest_operands = 1,
    .most_operands = 1,
};
