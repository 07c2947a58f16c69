#include <stdio.h>

#include "cli/cli.h"
#include "sequence/json.h"

static bool run(sm_invocation *call)
{
    bool as_json = false;
    const sm_option options[] = {
        {"--json", NULL, NULL, "in the form of spirv-fuzz's .transformations_json",
         .flag = &as_json},
        {0},
    };
    sm_sequence sequence;
    if (!sm_parse_options(call, options) ||
        !sm_read_sequence(&call->arena, call->operands.items[0], &sequence, &call->error))
        return false;

    sm_text text = {0};
    if (as_json)
        sm_message_to_json(&sequence.whole->base, &text);
    for (uint32_t i = 0; !as_json && i < sequence.count; i++) {
        sm_text_format(&text, "%4u ", i + 1);
        sm_format_entry(sequence.entries[i], &text);
    }
    fputs(sm_text_string(&text), stdout);
    sm_vector_free(&text);
    return true;
}

const sm_command sm_show_command = {
    .name = "show",
    .usage = "show SEQ [--json]",
    .summary = "Prints a sequence, an entry to a line",
    .run = run,
    .fewest_operands = 1,
    .most_operands = 1,
};
