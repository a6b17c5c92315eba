// For tests that use assay as a user does. Each has a scratch folder, which commands know as $DIR.
// They also get $ASSAY, $BIN (its folder), $FIXTURES (those that are built), $KEPT (this
// folder) and $EXAMPLES (built).
#pragma once

#include <jansson.h>

#include "base/testing.h"
#include "os/text.h"

typedef struct {
    int status;
    const char *out, *err;
    json_t *results; // from $DIR/r.json, or NULL; it lasts until the next run
} outcome;

void scratch_open(void);
void scratch_close(void);
#define USER_SUITE(name) TestSuite(name, .init = scratch_open, .fini = scratch_close)

// Runs a shell command.
outcome run_shell(const char *command);
// Runs `assay ARGUMENTS`, with the test cases loaded and a result file.
outcome run_assay(const char *arguments);
void write_scratch_file(const char *name, const void *bytes, size_t size);
// Writes JSON in which ' stands for ".
void write_scratch_json(const char *name, const char *text);

json_t *variant_at(outcome ran, size_t case_index, size_t variant_index);
// A path is keys and indices, such as "cases/0/name". Gives NULL if it is absent.
json_t *json_at(json_t *value, const char *path);
// "" if it is absent.
const char *text_at(json_t *value, const char *path);
double number_at(json_t *value, const char *path);

#define ASSERT_STATUS(ran, wanted)                                                                 \
    cr_assert_eq((ran).status, wanted, "status %d\n%s%s", (ran).status, (ran).out, (ran).err)
#define ASSERT_HAS(text, words) cr_assert(strstr(text, words), "'%s' lacks '%s'", text, words)
#define ASSERT_LACKS(text, words) cr_assert_null(strstr(text, words), "'%s' has '%s'", text, words)
