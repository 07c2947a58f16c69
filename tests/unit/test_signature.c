#include "support.h"

#include <regex.h>
#include <signal.h>

#include "hunt/signature.h"

/* The pattern goes into repro.sh, so it must find the line that it came from. */
static void assert_signature(sm_ending ending, int status, const char *output, const char *expected)
{
    sm_outcome outcome = {ending, status, {0}};
    sm_text_add(&outcome.output, output);
    sm_signature signature = sm_signature_of(&outcome, "/tmp/work-x1/0");
    assert_string_equal(signature.text, expected);
    if (*signature.pattern) {
        regex_t pattern;
        assert_int_equal(regcomp(&pattern, signature.pattern, REG_EXTENDED | REG_NEWLINE), 0);
        assert_int_equal(regexec(&pattern, output, 0, NULL, 0), 0);
        assert_int_equal(regexec(&pattern, "error: something else\n", 0, NULL, 0), REG_NOMATCH);
        regfree(&pattern);
    }
    sm_vector_free(&outcome.output);
}

TEST(ids_names_and_places_are_left_out)
{
    assert_signature(SM_EXITED, 1,
                     "error: line 310: OpReturnValue Value <id> '95[%95]'s type does not match "
                     "OpFunction's return type.\n  OpReturnValue %95\n",
                     "OpReturnValue Value <id> _s type does not match OpFunction's return type.");
    assert_signature(SM_EXITED, 1,
                     "error: line 7: ID 12[%main_0] defined in block %x (OpTypeInt)\n",
                     "ID _ defined in block _ (_)");
    assert_signature(
        SM_EXITED, 2,
        "/tmp/work-x1/0/out.frag\nERROR: /tmp/work-x1/0/out.frag:61: '_812' : undeclared "
        "identifier \nERROR: 1 compilation errors.\n",
        "_ : undeclared identifier");
    assert_signature(
        SM_EXITED, 2,
        "ERROR: /tmp/work-x1/0/out.comp:9: '' :  syntax error, unexpected MAT2, expecting COMMA\n",
        "_ :  syntax error, unexpected _, expecting COMMA");
    assert_signature(SM_EXITED, 2,
                     "ERROR: /tmp/work-x1/0/out.comp:9: '' : does not return a value: fold\n",
                     "_ : does not return a value: _");
    assert_signature(SM_EXITED, 1,
                     "a warning\r\nTool threw an exception: [a|b]+ \\d{x} \xff\xfe $.\r\n",
                     "Tool threw an exception: [a|b]+ \\d{x} _ $.");
}

TEST(a_crash_is_known_by_its_last_words)
{
    assert_signature(SM_SIGNALLED, SIGABRT,
                     "tool: ./cross.cpp:3789: void ns::Compiler::analyze(ns::Function&): Assertion "
                     "`blocks.size() > 1' failed.\n",
                     "analyze: Assertion `blocks.size() > _' failed.");
    assert_signature(SM_SIGNALLED, SIGABRT, "terminate called\n  what():  map::at\n",
                     "what():  map::at");
    assert_signature(SM_SIGNALLED, SIGSEGV, "error: noise 12\n", "signal 11 (Segmentation fault)");
    assert_signature(SM_EXITED, 128 + SIGSEGV, "Segmentation fault\n",
                     "signal 11 (Segmentation fault)");
    assert_signature(SM_EXITED, 0,
                     "/src/opt/fold.c:56:24: runtime error: signed integer overflow: 1 + 2\n",
                     "fold.c:56:24: runtime error: signed integer overflow");
    assert_signature(SM_EXITED, 1,
                     "SUMMARY: AddressSanitizer: heap-use-after-free /src/dce.c:31 in sweep\n",
                     "SUMMARY: AddressSanitizer: heap-use-after-free dce.c:_ in sweep");
    assert_signature(SM_EXITED, 101, "thread 'main' panicked at src/front.rs:7:9:\nno id 12\n",
                     "panicked at src/front.rs:7:9:");
    assert_signature(SM_EXITED, 7, "", "exit status 7");
    assert_signature(SM_EXITED, 1, "warning: error recovery is off\nfatal: no id 7\n\n",
                     "fatal: no id _");
}

RUN_TESTS(cmocka_unit_test(ids_names_and_places_are_left_out),
          cmocka_unit_test(a_crash_is_known_by_its_last_words))
