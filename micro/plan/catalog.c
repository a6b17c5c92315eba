#include "plan/catalog.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <jansson.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "elf/file.h"
#include "plan/suite.h"
#include "process/layouts.h"
#include "process/process.h"
#include "stamp/worker_sources.h"
#include "worker/mailbox.h"

const case_info program_case = {.name = "cmd", .unit = "run"};

#define DEFAULT_SET "default"

static const case_info no_case;

static struct {
    const case_info *cases;
    text_list libraries;
    binary worker;
    const char *handle;
} catalog = {&no_case};

// Each character stands for one byte.
static const char *bytes_at(const json_t *object, const char *key) {
    const char *wide = json_string_value(json_object_get(object, key));
    return wide ? arena_own(g_convert(wide, -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL), g_free)
                : NULL;
}

static int64_t integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static bool flag_at(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static const assay_option *read_options(const json_t *list) {
    assay_option *options = arena_alloc(json_array_size(list) + 1, sizeof *options);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *own = json_array_get(list, i);
        options[i] = (assay_option){bytes_at(own, "name"),
                                    bytes_at(own, "fallback"),
                                    bytes_at(own, "help"),
                                    bytes_at(own, "words"),
                                    integer_at(own, "min"),
                                    integer_at(own, "max"),
                                    (assay_option_kind)integer_at(own, "kind")};
    }
    return options;
}

static const assay_variant *read_variants(const json_t *list) {
    assay_variant *variants = arena_alloc(json_array_size(list) + 1, sizeof *variants);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *own = json_array_get(list, i);
        variants[i] = (assay_variant){.name = bytes_at(own, "name"),
                                      .help = bytes_at(own, "help"),
                                      .switches = read_options(json_object_get(own, "switches")),
                                      .env_prefix = bytes_at(own, "env_prefix"),
                                      .preload = bytes_at(own, "preload"),
                                      .module = bytes_at(own, "module"),
                                      .flags = (unsigned)integer_at(own, "flags")};
    }
    return variants;
}

static const clause_info *read_clauses(const json_t *list) {
    clause_info *clauses = arena_alloc(json_array_size(list) + 1, sizeof *clauses);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *own = json_array_get(list, i);
        clauses[i] = (clause_info){bytes_at(own, "name"), flag_at(own, "advisory"),
                                   flag_at(own, "shared"), integer_at(own, "identity")};
    }
    return clauses;
}

static bool is_name(const char *text) {
    size_t length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.");
    return !text[length] && length > 0 && length < NAME_SIZE;
}

// The fallback of a parameter may be a list to sweep.
static status validate_options(const assay_option *option, bool are_params, reason *why) {
    for (; option->name; option++) {
        if (!is_name(option->name) || !option->fallback)
            return FAIL(why, STATUS_BAD_INPUT, "option '%s' needs a plain name and a fallback",
                        option->name);
        text_list values =
            text_split(option->fallback, are_params && !option_is_verbatim(option) ? ',' : '\0');
        for (size_t i = 0; i < values.count; i++)
            if (option_validate(option, values.items[i], why) != STATUS_OK)
                return STATUS_BAD_INPUT;
    }
    return STATUS_OK;
}

static status read_case(case_info *read, const json_t *own, reason *why) {
    *read = (case_info){.name = bytes_at(own, "name"),
                        .help = bytes_at(own, "help"),
                        .unit = bytes_at(own, "unit"),
                        .library = layout_source(bytes_at(own, "library")),
                        .params = read_options(json_object_get(own, "params")),
                        .variants = read_variants(json_object_get(own, "variants")),
                        .clauses = read_clauses(json_object_get(own, "clauses")),
                        .flags = (unsigned)integer_at(own, "flags"),
                        .batch_seconds = json_real_value(json_object_get(own, "batch_seconds")),
                        .worker_seconds = json_real_value(json_object_get(own, "worker_seconds")),
                        .has_prepare = flag_at(own, "prepare"),
                        .has_reset = flag_at(own, "reset")};
    text_list parts = text_split(read->name, '/');
    if (parts.count != 2 || !is_name(parts.items[0]) || !is_name(parts.items[1]))
        return FAIL(why, STATUS_BAD_INPUT,
                    "its name is not of the form subject/name, in letters, digits and _-.");
    if (!flag_at(own, "check"))
        return FAIL(why, STATUS_BAD_INPUT, "it has no check, and nothing unchecked is timed");
    if (!flag_at(own, "loop") || !read->unit || !read->variants->name)
        return FAIL(why, STATUS_BAD_INPUT, "it needs a loop, a unit and at least one variant");
    for (const assay_variant *variant = read->variants; variant->name; variant++) {
        if (!is_name(variant->name))
            return FAIL(why, STATUS_BAD_INPUT, "variant '%s' needs a plain name", variant->name);
        if (validate_options(variant->switches, false, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    return validate_options(read->params, true, why);
}

static status read_description(GArray *cases, const json_t *answer, const char *program,
                               reason *why) {
    if (g_strcmp0(json_string_value(json_object_get(answer, "sources")), WORKER_SOURCES) != 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is stale: it was built from other sources than assay",
                    program ? beside_executable(WORKER_LIBRARY) : catalog.worker.path);
    if (bytes_at(answer, "error"))
        return FAIL(why, STATUS_BAD_INPUT, "%s%s",
                    program ? text_format("cannot load %s: ", program) : "",
                    bytes_at(answer, "error"));
    const json_t *list = json_object_get(answer, "cases");
    for (size_t i = 0; i < json_array_size(list); i++) {
        case_info one;
        reason mistake;
        if (read_case(&one, json_array_get(list, i), &mistake) != STATUS_OK)
            return FAIL(why, STATUS_BAD_INPUT, "case %s is declared wrongly: %s", one.name,
                        mistake.text);
        if (cases->len > 0 && cases_find((const case_info *)cases->data, one.name))
            return FAIL(why, STATUS_BAD_INPUT, "cannot load %s: there already is a case named %s",
                        program, one.name);
        one.library = program ? program : one.library;
        g_array_append_val(cases, one);
    }
    return STATUS_OK;
}

// Its descriptor is above those that a child's are copied to.
static status open_worker(const char *path, reason *why) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    catalog.handle =
        text_format("/proc/self/fd/%d", fcntl(file, F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS));
    close(file);
    catalog.worker.path = path;
    return STATUS_OK;
}

// Adds the cases of `program`, or if that is NULL, assay's own and those of the libraries.
static status describe(GArray *cases, const char *program, const text_list *libraries,
                       reason *why) {
    process_spec spec = {program ? program : catalog.handle,
                         .environment = text_split("LD_PRELOAD", ' ')};
    spec.arguments = catalog_worker_words(program, WORKER_DESCRIBE);
    text_list_extend(&spec.arguments, libraries);
    int description = spec.descriptors[DESCRIPTION_FD] = memfd_create("cases", MFD_CLOEXEC);
    spec.descriptors[STDOUT_FILENO] = spec.descriptors[STDERR_FILENO] = STDERR_FILENO;
    pid_t child = process_start(&spec);
    int wait_status = child > 0 ? process_wait(child, NULL) : W_EXITCODE(127, 0);
    lseek(description, 0, SEEK_SET);
    FILE *file = fdopen(description, "r");
    json_t *answer = file ? json_loadf(file, 0, NULL) : NULL;
    if (file)
        fclose(file);
    status outcome = answer ? read_description(cases, answer, program, why)
                            : FAIL(why, STATUS_BAD_INPUT, "%s %s while loading %s",
                                   spec.arguments.items[0], process_describe_end(wait_status),
                                   libraries->count ? text_join(libraries, ", ") : "its cases");
    json_decref(answer);
    return outcome;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const case_info *)left)->name, ((const case_info *)right)->name);
}

static void add_suite(GArray *cases) {
    const case_info *preloading = (const case_info *)cases->data;
    while (preloading->name && !(preloading->flags & ASSAY_PRELOADS))
        preloading++;
    if (!preloading->name || cases_find((const case_info *)cases->data, SUITE_CASE))
        return;
    case_info suite = suite_declare(preloading);
    g_array_append_val(cases, suite);
}

static status describe_all(const case_info **found, const text_list *paths, reason *why) {
    g_autoptr(GArray) cases = g_array_new(true, true, sizeof(case_info));
    text_list libraries = {0}, programs = {0};
    for (size_t i = 0; i < paths->count; i++) {
        if (binary_needs_sanitizer(paths->items[i]))
            return FAIL(why, STATUS_BAD_INPUT, "%s " NEEDS_SANITIZER, paths->items[i]);
        const binary *object = NULL;
        if (elf_is_object(paths->items[i]) &&
            layout_open(&object, paths->items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        text_list_add(catalog_is_program(paths->items[i]) ? &programs : &libraries,
                      object ? layout_path(object) : paths->items[i]);
    }
    status outcome = describe(cases, NULL, &libraries, why);
    for (size_t i = 0; i < programs.count && outcome == STATUS_OK; i++)
        outcome = describe(cases, programs.items[i], &(text_list){0}, why);
    if (outcome == STATUS_OK) {
        add_suite(cases);
        g_array_sort(cases, by_name);
        *found = arena_own(g_array_steal(cases, NULL), g_free);
    }
    return outcome;
}

status catalog_load(const char *worker_path, const text_list *libraries, reason *why) {
    catalog.libraries = *libraries;
    return open_worker(worker_path, why) == STATUS_OK ? describe_all(&catalog.cases, libraries, why)
                                                      : STATUS_BAD_INPUT;
}

status catalog_of_build(const case_info **cases, const char *path, reason *why) {
    static GHashTable *described;
    const binary *file;
    if (binary_open(&file, path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    described = described ? described : text_table();
    if ((*cases = g_hash_table_lookup(described, file->path)))
        return STATUS_OK;
    if (describe_all(cases, &(text_list){(char **)&file->path, 1}, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    g_hash_table_insert(described, (char *)file->path, (void *)*cases);
    return STATUS_OK;
}

// It is asked for each worker, so the file is searched only once.
bool catalog_is_program(const char *path) {
    static GHashTable *known;
    known = known ? known : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(known, path))
        g_hash_table_insert(known, g_strdup(path),
                            GINT_TO_POINTER(binary_mentions(path, WORKER_ENTRY)));
    return g_hash_table_lookup(known, path);
}

text_list catalog_worker_words(const char *program, const char *order_word) {
    text_list words = {0};
    text_list_add(&words, program ? program : catalog.worker.path);
    if (program) {
        text_list_add(&words, WORKER_HOSTED);
        text_list_add(&words, beside_executable(WORKER_LIBRARY));
    }
    text_list_add(&words, order_word);
    return words;
}

const case_info *catalog_cases(void) {
    return catalog.cases;
}

const case_info *cases_find(const case_info *cases, const char *name) {
    for (const case_info *one = cases; one->name; one++)
        if (strcmp(one->name, name) == 0)
            return one;
    return NULL;
}

const case_info *catalog_find(const char *name) {
    return cases_find(catalog.cases, name);
}

static bool matches(const case_info *one, const char *pattern, bool by_subject) {
    const char *subject = text_split(one->name, '/').items[0];
    bool is_usual =
        !(one->flags & ASSAY_ON_REQUEST) && (one->library || catalog.libraries.count == 0);
    return fnmatch(pattern, one->name, 0) == 0 || (is_usual && strcmp(pattern, DEFAULT_SET) == 0) ||
           (by_subject &&
            (strcmp(pattern, subject) == 0 || strcmp(pattern, text_format("%s/", subject)) == 0));
}

static status refuse_pattern(const char *pattern, reason *why) {
    text_list valid = {0};
    for (const case_info *one = catalog.cases; one->name; one++) {
        text_list_add(&valid, text_split(one->name, '/').items[0]);
        text_list_add(&valid, one->name);
    }
    return FAIL(why, STATUS_BAD_INPUT, "no case matches '%s'; %s", pattern,
                text_suggest(pattern, &valid));
}

static status match(const case_info ***matched, const char *pattern, bool to_run, reason *why) {
    size_t count = 0;
    while (catalog.cases[count].name)
        count++;
    const case_info **end = *matched = arena_alloc(count + 1, sizeof(const case_info *));
    text_list parts = text_split(pattern ? pattern : DEFAULT_SET, ','), used = {0};
    for (const case_info *one = catalog.cases; one->name; one++) {
        bool wanted = false;
        for (size_t i = 0; i < parts.count; i++) {
            if (matches(one, parts.items[i], !(to_run && one->is_suite))) {
                wanted = true;
                text_list_add_new(&used, parts.items[i]);
            }
        }
        if (wanted)
            *end++ = one;
    }
    for (size_t i = 0; i < parts.count; i++)
        if (!text_list_has(&used, parts.items[i]) && strcmp(parts.items[i], DEFAULT_SET) != 0)
            return refuse_pattern(parts.items[i], why);
    return end > *matched ? STATUS_OK
                          : FAIL(why, STATUS_BAD_INPUT, "every case is on request, so name one");
}

status catalog_match(const case_info ***matched, const char *pattern, reason *why) {
    return match(matched, pattern, false, why);
}

status catalog_choose(const case_info ***matched, const char *pattern, reason *why) {
    return match(matched, pattern, true, why);
}

const text_list *catalog_libraries(void) {
    return &catalog.libraries;
}

// Hashed only now, since completion and `list` have no use for that.
const binary *catalog_worker(void) {
    const binary *hashed;
    if (!catalog.worker.sha256[0] &&
        binary_open(&hashed, catalog.handle, &(reason){""}) == STATUS_OK)
        memcpy(catalog.worker.sha256, hashed->sha256, sizeof hashed->sha256);
    return &catalog.worker;
}

const char *catalog_worker_handle(void) {
    return catalog.handle;
}
