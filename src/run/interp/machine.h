/* A program as it runs. */
#ifndef SM_RUN_INTERP_MACHINE_H
#define SM_RUN_INTERP_MACHINE_H

#include "run/interp/program.h"

typedef enum {
    SM_LANE_READY,
    SM_LANE_WAITING,
    SM_LANE_RETURNED,
    SM_LANE_KILLED,
} sm_lane_status;

/* An invocation in progress. */
typedef struct {
    sm_cell *cells;
    const sm_op *at;
    sm_lane_status status;
    uint32_t number, x, y;
    bool is_helper;
    uint32_t helper_cell;  /* the HelperInvocation built-in, or 0 */
    bool may_be_discarded; /* whether it is, devices may differ on */
    const sm_doubt *doubt; /* the region that it is in, but might not have entered this way */
    /* For each sm_memory: whether a fence follows all its writes, and the phase before which the
     * rest of its workgroup sees them. */
    bool fenced[SM_MEMORY_COUNT];
    uint32_t published[SM_MEMORY_COUNT];
} sm_lane;

struct sm_machine {
    sm_program *program;
    sm_object *objects;
    sm_lane *lanes, *lane; /* those that wait for each other, and the one that runs */
    uint32_t lane_count;
    uint32_t group_start, group_size; /* the invocations that barriers order */
    uint32_t phase;                   /* how many barriers they have passed */
    uint64_t step_limit;
    bool saw_doubt, saw_contention;
    bool must_repeat;  /* an atomic's result was taken for exact before another contended */
    bool doubted_late; /* an object was read as exact before another invocation put it in doubt */
    sm_words positions[2]; /* for comparing lanes */
    sm_interpretation verdict;
};

static inline bool sm_has_stopped(const sm_machine *machine)
{
    return machine->verdict.conclusion != SM_FINISHED;
}

/* These three return NULL. */
const sm_op *sm_run_out_of_steps(sm_machine *machine, sm_handle instruction);
const sm_op *sm_give_up(sm_machine *machine, sm_handle instruction, const char *reason);
/* `fault` is how the undefined `value` was observed. */
const sm_op *sm_stop_at_undefined(sm_machine *machine, sm_handle instruction, sm_fault fault,
                                  const sm_cell *value);

/* Memory. */

typedef struct {
    uint32_t invocation, phase;
    sm_handle instruction; /* 0: none */
} sm_access;

/* Enough of a cell's past to find a race: the first access of each pair is replaced only by one
 * that is ordered after it. Plain stores that do not race are in order, so one is enough. */
struct sm_history {
    sm_access reads[2], store;
    sm_access last_write; /* plain or atomic */
};

struct sm_atomic_history {
    sm_access reads[2], writes[2];
    uint8_t families; /* of the writes that may be concurrent */
    bool contended;   /* kept when the run is repeated */
    bool result_was_used;
};

/* The object that a pointer leads into, or NULL if the run has stopped. */
sm_object *sm_follow_pointer(sm_machine *machine, const sm_op *op, const sm_cell *pointer);

/* Records an access to cells of writable shared memory. False if it races and the run has stopped.
 * `contends` is NULL unless the access is atomic, and is set if it meets another such. */
bool sm_note_access(sm_machine *machine, const sm_op *op, sm_object *object, sm_range range,
                    bool writes, bool *contends);

/* `pointer` has been followed to `object`. False if the run has stopped. */
bool sm_read_cells(sm_machine *machine, const sm_op *op, sm_object *object, const sm_cell *pointer,
                   sm_cell *to, uint32_t count);
bool sm_write_cells(sm_machine *machine, const sm_op *op, sm_object *object, const sm_cell *pointer,
                    const sm_cell *from, uint32_t count);
/* The running invocation may have written anywhere in it. */
void sm_doubt_object(sm_machine *machine, sm_object *object);
void sm_doubt_memory(sm_machine *machine, sm_memory memory);
/* Likewise for all that an inexact pointer, whose likeliest value leads into `object`, may reach.
 */
void sm_doubt_target(sm_machine *machine, sm_object *object);
/* The running invocation takes something that it read from shared memory for exact. */
void sm_note_reader(const sm_machine *machine, sm_object *object);

/* Each gives the memory that lasts so long its first content. */
void sm_reset_resources(sm_machine *machine);
void sm_reset_workgroup_memory(sm_machine *machine);

/* The stage's interface. */

void sm_supply_inputs(sm_machine *machine, sm_lane *lane);
void sm_collect_outputs(sm_machine *machine, const sm_lane *lane, sm_result *result);
void sm_collect_resources(sm_machine *machine, sm_result *result);

/* Control flow. */

/* A branch whose condition is not exact takes its likeliest way. Where all ways have met again,
 * whatever any of them could have changed becomes unknown. */
struct sm_doubt {
    const sm_code_function *function;
    const sm_code_block *join; /* NULL: the function's return */
    sm_ranges ranges;
    SM_LIST(uint32_t) pointers; /* cells that lead to objects */
    bool may_discard, may_write_images;
    const sm_inst *obstacle; /* something in it that cannot be made up for */
};

/* False if the run has stopped. */
bool sm_enter_doubt(sm_machine *machine, const sm_op *branch);
void sm_leave_doubt(sm_machine *machine);

/* When no lane is ready: lets some of those that wait go on. False if none waits, or the run has
 * stopped. */
bool sm_release_workgroup(sm_machine *machine);
bool sm_release_quad(sm_machine *machine);

#endif
