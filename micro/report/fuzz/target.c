// The fuzz target `results`: the files that micro/ reads. It stands here because fuzz/ may not use
// micro/. A file is refused with a reason, or all that is made of it is well formed.
//
// Input format 1: the file, which is cachegrind's if it begins with 'd', as "desc:" does. A result
// file is tried as it is, and then after edits that its bytes seed. corpus/results depends on it.
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/check.h"
#include "base/digest.h"
#include "probe/cachegrind_file.h"
#include "report/export.h"
#include "report/fuzz/edits.h"
#include "report/fuzz/grammars.h"
#include "report/studies/comparison.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void trace(const char *step) {
    if (getenv("ASSAY_FUZZ_TRACE"))
        fprintf(stderr, "%s\n", step);
}

static bool is_accepted(status outcome, const reason *why) {
    CHECK(outcome == STATUS_OK || why->text[0]);
    trace(outcome == STATUS_OK ? "it is read" : text_format("it is refused: %s", why->text));
    return outcome == STATUS_OK;
}

// The readers take paths.
static const char *path_to(int descriptor, const void *bytes, size_t size) {
    CHECK(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes, size, 0) == (ssize_t)size);
    return text_format("/proc/self/fd/%d", descriptor);
}

typedef struct {
    FILE *out;
    char *bytes;
    size_t size;
} capture;

static FILE *capture_open(capture *into) {
    into->out = open_memstream(&into->bytes, &into->size);
    CHECK(into->out);
    return into->out;
}

static const char *capture_close(capture *from) {
    CHECK(fclose(from->out) == 0 && strlen(from->bytes) == from->size);
    const char *text = text_format("%s", from->bytes);
    free(from->bytes);
    return text;
}

static const char *written_by(result_writer *write, const json_t *results) {
    capture text;
    write(capture_open(&text), results);
    return capture_close(&text);
}

static void check_exports(const json_t *results) {
    size_t variants = 0, timed = 0;
    FOR_EACH (entry, results, "cases") {
        FOR_EACH (variant, entry, "variants") {
            variants++;
            timed += has_text(variant, "gate", "pass") && json_object_get(variant, "ns_per_unit");
        }
    }
    check_html(written_by(write_html, results));
    check_markdown(written_by(write_markdown, results));
    CHECK(check_csv(written_by(write_csv, results)) == 1 + variants);
    json_t *exported = json_loads(written_by(write_google_benchmark, results), 0, NULL);
    CHECK(exported && json_array_size(json_object_get(exported, "benchmarks")) == timed);
    json_decref(exported);
}

static void check_comparison(const json_t *old, const json_t *new) {
    comparison found = {.time_threshold = 0.05, .count_threshold = 0.01};
    comparison_make(&found, old, new);
    CHECK(old != new || found.tally[CHANGE_REGRESSION] + found.tally[CHANGE_IMPROVEMENT] == 0);
    capture text;
    comparison_print(capture_open(&text), &found);
    check_terminal_text(capture_close(&text));
    check_markdown(comparison_markdown(&found));
}

// NULL if it is refused.
static json_t *try_results(const char *path) {
    json_t *results;
    reason why = {""};
    if (is_accepted(results_load(&results, path, &why), &why)) {
        check_exports(results);
        check_comparison(results, results);
    }
    return results;
}

static void fuzz_results(int descriptor, const uint8_t *bytes, size_t size) {
    enum { EDITS_LOG_MAX = 4 };
    json_t *whole = try_results(path_to(descriptor, bytes, size));
    if (!whole)
        return;
    rng generator = rng_stream(digest_bytes(DIGEST_START, bytes, size), 0);
    json_t *draft = json_deep_copy(whole);
    for (uint32_t left = 1U << rng_below(&generator, EDITS_LOG_MAX + 1); left > 0; left--)
        trace(edit_at_random(draft, &generator));
    char *text = json_dumps(draft, 0);
    CHECK(text);
    json_t *edited = try_results(path_to(descriptor, text, strlen(text)));
    if (edited) {
        check_comparison(whole, edited);
        check_comparison(edited, whole);
    }
    free(text);
    json_decref(edited);
    json_decref(draft);
    json_decref(whole);
}

// Twice a file less itself is that file, and so is what gets written for cg_annotate.
static void fuzz_profile(int descriptor, const uint8_t *bytes, size_t size) {
    int output = memfd_create("sum", 0);
    char *path = (char *)path_to(descriptor, bytes, size), *sum = (char *)path_to(output, "", 0);
    json_t *alone = json_own(json_object()), *again = json_own(json_object()),
           *reread = json_own(json_object());
    reason why = {""};
    if (is_accepted(cachegrind_sum(alone, &(text_list){&path, 1}, NULL, 1, sum, &why), &why) &&
        is_accepted(
            cachegrind_sum(again, &(text_list){(char *[]){path, path}, 2}, path, 1, sum, &why),
            &why)) {
        CHECK(cachegrind_sum(reread, &(text_list){&sum, 1}, NULL, 1, sum, &why) == STATUS_OK);
        json_t *counts = json_object_get(alone, "counts"), *count;
        const char *name;
        json_object_foreach (counts, name, count)
            CHECK(json_number_value(count) >= 0);
        CHECK(json_equal(counts, json_object_get(again, "counts")) &&
              json_equal(counts, json_object_get(reread, "counts")));
    }
    close(output);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    size_t mark = arena_mark();
    int descriptor = memfd_create("input", 0);
    (size > 0 && bytes[0] == 'd' ? fuzz_profile : fuzz_results)(descriptor, bytes, size);
    close(descriptor);
    arena_release(mark);
    return 0;
}
