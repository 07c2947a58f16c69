#include "reduce/apart.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_SECONDS = 10
};

bool sm_ask_apart(bool (*question)(void *context), void *context)
{
    pid_t child = fork();
    if (child < 0)
        return question(context);
    if (child == 0) {
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS});
        _exit(!question(context));
    }
    int status = 1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}
