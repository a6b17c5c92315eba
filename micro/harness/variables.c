#include "harness/variables.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/assignment.h"
#include "harness/contender.h"
#include "harness/crash_log.h"
#include "harness/shell.h"

bool is_read_by_libc(const char *name) {
    static const char *const starts[] = {
        "GLIBC_TUNABLES",         "MALLOC_ARENA_",   "MALLOC_MMAP_",  "MALLOC_TOP_PAD_",
        "MALLOC_TRIM_THRESHOLD_", "MALLOC_PERTURB_", "MALLOC_CHECK_", "LD_"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(name, starts[i]))
            return true;
    return false;
}

// A result file gets passed around.
static bool looks_secret(const char *name, const char *value) {
    text_list marks = text_split("KEY TOKEN SECRET PASS AUTH CREDENTIAL COOKIE PRIVATE", ' ');
    for (size_t i = 0; i < marks.count; i++)
        if (strcasestr(name, marks.items[i]))
            return true;
    return strstr(value, "://") && strpbrk(value, "@?");
}

// mimalloc and tcmalloc go through the environment themselves, for names that begin with their own.
static bool is_named_after(const contender *one, const char *name) {
    if (!one->preload)
        return false;
    const char *own = basename(one->preload->path);
    own += text_starts_with(own, "lib") ? strlen("lib") : 0;
    size_t length = strcspn(own, "._-");
    return length > 0 && strncasecmp(name, own, length) == 0 && name[length] == '_';
}

static void record_inherited(contender *one) {
    text_list changes = assignment_environment(one), replaced = text_split("LD_PRELOAD", ' ');
    text_list_add(&replaced, CRASH_LOG_VARIABLE);
    for (size_t i = 0; i < changes.count; i++)
        text_list_add(&replaced, text_split(changes.items[i], '=').items[0]);
    for (char **entry = environ; *entry; entry++) {
        const char *name = text_split(*entry, '=').items[0], *value = strchr(*entry, '=');
        if (!value || text_list_has(&replaced, name) ||
            !(text_list_has(&one->variables_read, name) || is_read_by_libc(name) ||
              is_named_after(one, name)))
            continue;
        text_list_add(&one->inherited,
                      looks_secret(name, value) ? text_format("%s=(hidden)", name) : *entry);
    }
}

void variables_account(contender *one) {
    for (size_t i = 0; i < one->switches.count; i++) {
        const char *name = one->switches.items[i].name;
        if (!contender_passes_on(one, name) || is_read_by_libc(name) ||
            text_list_has(&one->variables_read, name))
            continue;
        const char *hint = text_suggest(name, &one->variables_read);
        text_list_add(&one->warnings,
                      text_format("nothing was seen to read %s, so that switch may do nothing: "
                                  "getenv was never asked for it%s%s",
                                  name, text_starts_with(hint, "did you") ? "; " : "",
                                  text_starts_with(hint, "did you") ? hint : ""));
    }
    record_inherited(one);
}

bool command_mentions(const char *command, const char *name) {
    if (text_has_word(command, strlen(command), name))
        return true;
    text_list words = shell_words(command);
    for (size_t i = 0; i < words.count; i++) {
        const char *program = strchr(words.items[i], '/') ? NULL : find_program(words.items[i]);
        if (binary_has_word(words.items[i], name) || (program && binary_has_word(program, name)))
            return true;
    }
    return false;
}
