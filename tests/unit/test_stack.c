#include "support.h"

#include "hunt/stack.h"

TEST(frames_of_the_run_time_are_passed_over)
{
    static const char output[] =
        "\nStack:\n"
        "#0  0x0000000000001010 in raise () from /lib/libc.so.6\n"
        "#1  0x0000000000002010 in std::_Function_handler<void (int), a::b>::_M_invoke(int) ()\n"
        "#2  0x0000000000002020 in (anonymous namespace)::Pass<int>::Visit(Block*) ()\n"
        "#3  0x0000000000002030 in ?? ()\n"
        "#4  0x0000000000002040 in main ()\n"
        "process 7\n"
        "    0x1000 0x2000 0x1000 0x0 r-xp /lib/libc.so.6\n"
        "    0x2000 0x3000 0x1000 0x0 r-xp /bin/opt\n";
    sm_text text = {0};
    assert_true(sm_describe_stack(output, &text));
    assert_string_equal(text.items, " in Pass::Visit < opt+0x30");
    sm_vector_free(&text);
}

RUN_TESTS(cmocka_unit_test(frames_of_the_run_time_are_passed_over))
