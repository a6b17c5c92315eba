#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/service/commands.h"

static int hand_over(void) {
    const char *program = beside_executable(SERVICE_PROGRAM);
    g_auto(GStrv) words = NULL;
    CHECK(g_shell_parse_argv(given.asked.options.line, NULL, &words, NULL));
    execv(program, words);
    return complain(errno == ENOENT ? text_format("%s is not built: it needs gRPC, and "
                                                  "`scripts/setup service` builds it",
                                                  program)
                                    : text_format("cannot run %s: %s", program, strerror(errno)));
}

int serve_run(const text_list *operands) {
    (void)operands;
    return hand_over();
}

int client_run(const text_list *operands) {
    (void)operands;
    return hand_over();
}
