#include "testing/run.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

static char folder[] = "/tmp/assay-test.XXXXXX";
static json_t *results;

// NOLINTBEGIN(cert-env33-c): the shell is the point

void scratch_open(void) {
    char bin[PATH_MAX], fixtures[PATH_MAX], kept[PATH_MAX], examples[PATH_MAX];
    cr_assert(mkdtemp(folder) && realpath(BIN_DIR, bin) &&
                  realpath(FLAVOUR_DIR "/testing", fixtures) && realpath("micro/testing", kept) &&
                  realpath("build/examples", examples),
              "tests run from the top of the checkout");
    setenv("DIR", folder, 1);
    setenv("BIN", bin, 1);
    setenv("ASSAY", text_format("%s/assay", bin), 1);
    setenv("FIXTURES", fixtures, 1);
    setenv("KEPT", kept, 1);
    setenv("EXAMPLES", examples, 1);
    unsetenv("COLUMNS");
}

void scratch_close(void) {
    json_decref(results);
    (void)!system("rm -rf \"$DIR\"");
}

static const char *read_scratch_file(const char *name) {
    enum { SIZE_MOST = 1 << 20 };
    FILE *file = fopen(text_format("%s/%s", folder, name), "re");
    char *text = arena_alloc(SIZE_MOST, 1);
    cr_assert(file && fread(text, 1, SIZE_MOST, file) < SIZE_MOST);
    fclose(file);
    return text;
}

outcome run_shell(const char *command) {
    int ending = system(text_format(
        "ulimit -c 0; cd \"$DIR\"; rm -f r.json; { %s\n} </dev/null >.out 2>.err", command));
    json_decref(results);
    results = json_load_file(text_format("%s/r.json", folder), 0, NULL);
    return (outcome){WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending),
                     read_scratch_file(".out"), read_scratch_file(".err"), results};
}

// NOLINTEND(cert-env33-c)

outcome run_assay(const char *arguments) {
    return run_shell(
        text_format("\"$ASSAY\" %s --load \"$FIXTURES/cases.so\" --json r.json", arguments));
}

void write_scratch_file(const char *name, const void *bytes, size_t size) {
    FILE *file = fopen(text_format("%s/%s", folder, name), "we");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void write_scratch_json(const char *name, const char *text) {
    text = text_replace(text, '\'', "\"");
    write_scratch_file(name, text, strlen(text));
}

json_t *json_at(json_t *value, const char *path) {
    text_list steps = text_split(path, '/');
    for (size_t i = 0; i < steps.count; i++)
        value = json_is_array(value) ? json_array_get(value, strtoul(steps.items[i], NULL, 10))
                                     : json_object_get(value, steps.items[i]);
    return value;
}

double number_at(json_t *value, const char *path) {
    cr_assert(json_is_number(json_at(value, path)), "there is no number at %s", path);
    return json_number_value(json_at(value, path));
}

json_t *variant_at(outcome ran, size_t case_index, size_t variant_index) {
    json_t *one_case = json_array_get(json_object_get(ran.results, "cases"), case_index);
    json_t *variant = json_array_get(json_object_get(one_case, "variants"), variant_index);
    cr_assert(variant, "no such variant\n%s%s", ran.out, ran.err);
    return variant;
}

const char *text_at(json_t *value, const char *path) {
    const char *text = json_string_value(json_at(value, path));
    return text ? text : "";
}
