#include "cluster/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/files.h"

enum { FOLDER_VERSION = 1 };

#define DESCRIPTION "run.json"

const char *folder_path(const cluster_run *run, const char *name) {
    return text_format("%s/%s", run->folder, name);
}

const char *folder_batch_path(const cluster_run *run, const char *batch) {
    return text_format("%s/batches/%s.json", run->folder, batch);
}

const char *folder_log_path(const cluster_run *run, const char *batch, const char *index) {
    return text_format("%s/logs/%s.%s.log", run->folder, batch, index);
}

bool folder_is_cancelled(const cluster_run *run) {
    return access(folder_path(run, "cancelled"), F_OK) == 0;
}

bool folder_holds_run(const char *folder) {
    return access(text_format("%s/" DESCRIPTION, folder), F_OK) == 0;
}

status folder_write(const char *path, const char *text, reason *why) {
    g_autoptr(GError) error = NULL;
    if (g_file_set_contents_full(path, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666,
                                 &error))
        return STATUS_OK;
    // GLib names its draft before the system's words.
    const char *cause = strrchr(error->message, ':');
    return FAIL(why, STATUS_BAD_INPUT, "cannot write %s%s", path, cause ? cause : "");
}

status folder_write_json(const char *path, const json_t *value, reason *why) {
    return folder_write(
        path, arena_own(json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(9)), free), why);
}

status folder_read_json(json_t **value, const char *path, reason *why) {
    json_error_t error;
    *value = json_own(json_load_file(path, 0, &error));
    return *value ? STATUS_OK
                  : FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path,
                         error.line < 0 ? strerror(errno) : error.text);
}

json_t *path_to_json(const char *path) {
    return json_string(arena_own(g_strescape(path, NULL), g_free));
}

const char *path_from_json(const json_t *value) {
    return arena_own(g_strcompress(scalar_text(value)), g_free);
}

static bool is_sound(const cluster_run *run) {
    bool sound = run->tasks > 0 && g_regex_match_simple("^assay-[0-9a-f]{16}$", run->name, 0, 0) &&
                 json_is_object(json_object_get(run->described, "context"));
    FOR_EACH (piece, run->described, "pieces")
        sound &= json_object_get(run->described, "fuzz") ||
                 json_is_array(json_object_get(json_object_get(piece, "case"), "variants"));
    return sound;
}

static status take_description(cluster_run *run, const char *folder, json_t *described,
                               reason *why) {
    double version = get_number(described, "cluster_run");
    if (version > FOLDER_VERSION)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is of version %g, from a newer assay; this one reads version %d", folder,
                    version, FOLDER_VERSION);
    *run = (cluster_run){arena_own(realpath(folder, NULL), free), described,
                         get_text(described, "name"),
                         json_array_size(json_object_get(described, "pieces")),
                         json_array_size(json_object_get(described, "places"))};
    run->tasks = run->pieces * run->places;
    run->tries = 1 + (size_t)MAX(json_integer_value(json_object_get(described, "retries")), 0);
    return version == FOLDER_VERSION && run->folder && is_sound(run)
               ? STATUS_OK
               : FAIL(why, STATUS_BAD_INPUT, "%s/" DESCRIPTION " is damaged", folder);
}

status folder_describe(cluster_run *run, const char *folder, json_t *described, reason *why) {
    set_integer(described, "cluster_run", FOLDER_VERSION);
    return take_description(run, folder, described, why) == STATUS_OK
               ? folder_write_json(folder_path(run, DESCRIPTION), described, why)
               : STATUS_BAD_INPUT;
}

status folder_open(cluster_run *run, const char *folder, reason *why) {
    json_t *described;
    if (access(folder, F_OK) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", folder, strerror(errno));
    if (!folder_holds_run(folder) && errno != EACCES)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is not the folder of a run on a cluster: it has no " DESCRIPTION, folder);
    return folder_read_json(&described, text_format("%s/" DESCRIPTION, folder), why) == STATUS_OK
               ? take_description(run, folder, described, why)
               : STATUS_BAD_INPUT;
}

json_t *task_piece(const cluster_run *run, size_t task) {
    return json_array_get(json_object_get(run->described, "pieces"), task / run->places);
}

json_t *task_place(const cluster_run *run, size_t task) {
    return json_array_get(json_object_get(run->described, "places"), task % run->places);
}

const char *task_result_path(const cluster_run *run, size_t task) {
    return text_format("%s/results/%zu.json", run->folder, task);
}

// One listing, since a shared file system is slow to answer for each of thousands of names.
status folder_find_results(bool *finished, const cluster_run *run, reason *why) {
    DIR *listing = opendir(folder_path(run, "results"));
    if (!listing)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s/results: %s", run->folder,
                    strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char *end;
        size_t task = strtoul(entry->d_name, &end, 10);
        if (end > entry->d_name && strcmp(end, ".json") == 0 && task < run->tasks)
            finished[task] = true;
    }
    closedir(listing);
    return STATUS_OK;
}

static const char *tries_folder(const cluster_run *run, size_t task) {
    return text_format("%s/tries/%zu", run->folder, task);
}

status task_note_try(const cluster_run *run, size_t task, const char *batch, long restarts,
                     const char *ending, reason *why) {
    if (mkdir(tries_folder(run, task), 0777) != 0 && errno != EEXIST)
        return FAIL(why, STATUS_BAD_INPUT, "cannot write %s: %s", tries_folder(run, task),
                    strerror(errno));
    return folder_write(text_format("%s/%s.%03ld.txt", tries_folder(run, task), batch, restarts),
                        ending ? ending : "", why);
}

text_list task_tries(const cluster_run *run, size_t task) {
    return matching_paths(tries_folder(run, task), "*.txt");
}

void task_forget_tries(const cluster_run *run, size_t task) {
    remove_folder(tries_folder(run, task));
}
