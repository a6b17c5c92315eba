#include "run/checkout.h"

#include <string.h>

#include "process/shell.h"

// The user's file that runs last, "." if that takes a search to find, or NULL if all is assay's.
static const char *measured_path(const plan *whole) {
    const char *path = NULL;
    for (const case_plan *one = whole->cases; one < whole->cases + whole->case_count; one++) {
        for (size_t i = 0; i < one->variant_count; i++) {
            const variant_plan *own = &one->variants[i];
            const binary *file = variant_file(own) ? variant_file(own) : one->library;
            const char *program = own->command ? shell_program(own->command, "", "") : NULL;
            if (own->command)
                path = program && strstr(own->command, program) ? program : ".";
            else if (file)
                path = file->path;
        }
    }
    return path;
}

// Files that git does not track are left out, since builds and results are among them.
static bool describe_repository(json_t *context, const char *folder) {
    text_list words = text_split(
        "git --no-optional-locks status --porcelain=2 --branch --untracked-files=no", ' ');
    g_autofree char *printed = NULL;
    int wait_status;
    if (!g_spawn_sync(folder, words.items, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                      NULL, NULL, &printed, NULL, &wait_status, NULL) ||
        wait_status != 0 || g_str_has_prefix(printed, "# branch.oid (initial)"))
        return false;
    text_list lines = text_split(printed, '\n');
    bool dirty = false;
    for (char **line = lines.items; *line; line++) {
        if (g_str_has_prefix(*line, "# branch.oid "))
            set_text(context, "user_commit", strrchr(*line, ' ') + 1);
        if (g_str_has_prefix(*line, "# branch.head ") && !g_str_has_suffix(*line, " (detached)"))
            set_text(context, "user_branch", strrchr(*line, ' ') + 1);
        dirty |= **line && **line != '#';
    }
    json_object_set_new(context, "user_dirty", json_boolean(dirty));
    return true;
}

void checkout_describe(json_t *context, const plan *whole) {
    const char *path = measured_path(whole);
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    if (folder && !describe_repository(context, folder) && strcmp(folder, ".") != 0)
        describe_repository(context, ".");
}
