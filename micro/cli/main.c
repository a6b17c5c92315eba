#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cli/complete.h"
#include "cli/help.h"
#include "cluster/task.h"
#include "os/build.h"
#include "process/interrupt.h"
#include "process/layouts.h"
#include "process/obstacle.h"
#include "process/pause.h"
#include "run/programs/preloads.h"
#include "worker/mailbox.h"

// Builds of a library may be raced without naming one of them to --load too.
static status load_catalog(reason *why) {
    const char *worker = beside_executable(WORKER_PROGRAM);
    const text_list *variants = &given.asked.variants;
    text_list paths = {0};
    // Without a slash the loader would search the system's folders.
    for (size_t i = 0; i < given.libraries.count; i++)
        text_list_add(&paths, text_format("%s%s", strchr(given.libraries.items[i], '/') ? "" : "./",
                                          given.libraries.items[i]));
    const case_info **matched;
    if (catalog_load(worker, &paths, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (paths.count > 0 ||
        (given.asked.pattern && catalog_match(&matched, given.asked.pattern, why) == STATUS_OK))
        return STATUS_OK;
    for (size_t i = variants->count; i-- > 0;) {
        char *path = text_split(variants->items[i], ':').items[0];
        if (strchr(path, '/') && binary_mentions(path, "assay_register")) {
            text_list_add(&paths, path);
            return catalog_load(worker, &paths, why);
        }
    }
    return STATUS_OK;
}

static status prepare(const command *own, const text_list *operands, reason *why) {
    if (own->flags & TAKES_CASE && operands->count > 0)
        given.asked.pattern = operands->items[0];
    if (own->flags & NEEDS_FRESH && !given.allow_stale && build_check_fresh(why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (own->flags & NEEDS_CATALOG && load_catalog(why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (!(own->flags & RUNS_PROCESSES))
        return STATUS_OK;
    interrupt_catch();
    obstacle_watch();
    return preloads_check_own(why);
}

static int without_command(const char *word) {
    if (strcmp(word, "--version") == 0) {
        printf("assay %s%s (%s)\n", *this_build.commit ? this_build.commit : "of no known commit",
               this_build.dirty ? ", modified" : "", this_build.compiler);
        return EXIT_FINE;
    }
    if (strcmp(word, "__manual") == 0)
        return help_print_manual(stdout);
    text_list asking = text_split("--help -h help", ' '), valid = {0};
    if (!*word || text_list_has(&asking, word)) {
        help_print(*word ? stdout : stderr, NULL);
        return *word ? EXIT_FINE : EXIT_USAGE;
    }
    for (const command *const *one = commands; *one; one++)
        text_list_add(&valid, (*one)->name);
    return complain(text_format("there is no command '%s'; %s", word, text_suggest(word, &valid)));
}

static int run_on_node(const char *folder, const char *batch) {
    reason why;
    interrupt_catch();
    obstacle_watch();
    // So that the log's last line is the latest.
    setvbuf(stdout, NULL, _IOLBF, 0);
    return exit_status_of(tasks_run(folder, batch, &why), &why);
}

static int dispatch(int count, char **words) {
    const command *own = count > 1 ? command_named(words[1]) : NULL;
    if (count > 1 && strcmp(words[1], "__complete") == 0)
        return complete(count - 2, words + 2);
    if (count == 4 && strcmp(words[1], "__task") == 0)
        return run_on_node(words[2], words[3]);
    if (!own)
        return without_command(count > 1 ? words[1] : "");
    text_list quoted = {0}, operands = {0};
    for (int i = 0; i < count; i++)
        text_list_add(&quoted, text_shell_word(words[i]));
    given.asked.options.program = words[0];
    given.asked.options.line = text_join(&quoted, " ");
    text_list_add(&given.inputs, "/dev/stdin");
    const command *inner = count > 2 ? subcommand_named(own, words[2]) : NULL;
    own = inner ? inner : own;
    reason why;
    if (options_parse(&operands, own, words + (inner ? 2 : 1), &why) != STATUS_OK ||
        (!given.help && prepare(own, &operands, &why) != STATUS_OK))
        return complain(why.text);
    if (given.help)
        help_print(stdout, own);
    return given.help ? EXIT_FINE : own->run(&operands);
}

int main(int count, char **words) {
    // If one of the standard descriptors is closed, a later file must not take its number.
    int spare;
    while ((spare = open("/dev/null", O_RDWR)) >= 0 && spare <= STDERR_FILENO) {
    }
    close(spare);
    // This also undoes an inherited ignoring of SIGCHLD, which would hide how children ended.
    pause_watch();
    int exit_status = dispatch(count, words);
    if (fflush(stdout) != 0 && errno != EPIPE)
        exit_status = complain(text_format("cannot write the output: %s", strerror(errno)));
    layouts_close();
    interrupt_reraise();
    return exit_status;
}
