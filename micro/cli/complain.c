// Apart from the list of commands, since assay-service has only two of them.
#include "cli/command.h"
#include "os/progress.h"

int complain(const char *message) {
    notify(message);
    return EXIT_USAGE;
}

int exit_status_of(status outcome, const reason *why) {
    if (outcome == STATUS_OK)
        return EXIT_FINE;
    if (why->text[0])
        notify(why->text);
    return outcome == STATUS_INVALID || outcome == STATUS_FAULT ? EXIT_FAILED : EXIT_USAGE;
}
