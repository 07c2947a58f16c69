#include "cli/helper/serve.h"

int main(void)
{
    return sm_serve_mutators((sm_helper_tools){.run_pass = sm_run_optimiser_pass});
}
