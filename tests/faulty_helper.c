/* spvmorph-helper with planted faults. FAULT says what --ccp does: crash, hang, fail or garble; or,
 * as "strict", that the validator objects to OpCopyObject and OpUndef. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/helper/serve.h"
#include "ir/binary.h"

static bool has_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

/* Every other pass changes nothing. */
static bool run_pass(const char *environment, const char *flag, const uint32_t *words, size_t count,
                     sm_optimiser_sink sink)
{
    (void)environment;
    bool is_faulty = strcmp(flag, "--ccp") == 0;
    if (is_faulty && has_fault("crash"))
        raise(SIGKILL);
    if (is_faulty && has_fault("hang"))
        pause();
    sink.take_message(sink.context, "planted");
    sink.take_module(sink.context, words, count - (is_faulty && has_fault("garble")));
    return !is_faulty || !has_fault("fail");
}

static bool objects(const sm_words *module)
{
    for (uint32_t at = SM_HEADER_WORDS; has_fault("strict") && at < module->count;
         at += module->items[at] >> SpvWordCountShift)
        if ((module->items[at] & SpvOpCodeMask) == SpvOpCopyObject ||
            (module->items[at] & SpvOpCodeMask) == SpvOpUndef)
            return true;
    return false;
}

int main(void)
{
    return sm_serve_mutators((sm_helper_tools){run_pass, objects});
}
