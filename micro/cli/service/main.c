// assay-service: `assay serve`, `assay client` and the daemon's workers.
#include <errno.h>
#include <string.h>

#include "cli/service/commands.h"
#include "os/build.h"
#include "service/workers/worker.h"

int main(int count, char **words) {
    const char *name = count > 1 ? words[1] : "";
    if (strcmp(name, WORKER_WORD) == 0)
        return worker_main();
    const command *own = strcmp(name, serve_command.name) == 0    ? &serve_command
                         : strcmp(name, client_command.name) == 0 ? &client_command
                                                                  : NULL;
    text_list operands = {0};
    reason why;
    if (own && options_parse(&operands, own, words + 1, &why) != STATUS_OK)
        return complain(why.text);
    if (!own || given.help)
        return complain("this program is part of assay; see `assay serve --help`");
    if (!given.allow_stale && build_check_fresh(&why) != STATUS_OK)
        return complain(text_format("%s; `ninja service` builds " SERVICE_PROGRAM, why.text));
    const int exit_status = own->run(&operands);
    return fflush(stdout) == 0 || errno == EPIPE
               ? exit_status
               : complain(text_format("cannot write the output: %s", strerror(errno)));
}
