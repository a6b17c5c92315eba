// Ordinary code, built as a user would build it: it splits a line into words, counts them in a hash
// table and sorts the counts. `assay calibrate` races builds of it that differ only in where the
// linker put it.
#include <assay.h>
#include <string.h>

// These move what follows. The first is only a gap, and the second is an edit to a function that
// never runs.
#ifdef PADDING
__asm__(".text\n.fill " PADDING ", 1, 0");
#elif defined UNUSED_BYTES
__asm__(".text\n.type unused, @function\nunused: .fill " UNUSED_BYTES
        ", 1, 0x90\nret\n.size unused, . - unused");
#endif

enum { LINES = 64, LINE_BYTES = 64, SLOTS = 64, WORD_BYTES_MAX = 4 };

typedef struct {
    const char *word;
    size_t length, count;
} entry;

static char text[LINES][LINE_BYTES + 1];
static entry ranked[LINE_BYTES];
static size_t ranked_count, next_line;

static __attribute__((noinline)) void count_word(entry *table, const char *word, size_t length) {
    size_t slot = 0;
    for (size_t i = 0; i < length; i++)
        slot = slot * 31 + (size_t)word[i];
    while (table[slot %= SLOTS].count > 0 &&
           (table[slot].length != length || memcmp(table[slot].word, word, length) != 0))
        slot++;
    table[slot] = (entry){word, length, table[slot].count + 1};
}

static __attribute__((noinline)) void rank(const entry *table) {
    ranked_count = 0;
    for (const entry *found = table; found < table + SLOTS; found++) {
        if (found->count == 0)
            continue;
        size_t place = ranked_count++;
        for (; place > 0 && ranked[place - 1].count < found->count; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = *found;
    }
}

static void *setup(assay_job *job) {
    uint64_t state = assay_seed(job);
    for (size_t line = 0; line < LINES; line++) {
        for (size_t i = 0, length = 0; i < LINE_BYTES; i++) {
            state = state * 6364136223846793005 + 1442695040888963407;
            bool ends = i == LINE_BYTES - 1 || length == WORD_BYTES_MAX || state >> 62 == 0;
            text[line][i] = (ends ? " " : "abc")[ends ? 0 : (state >> 32) % 3];
            length = ends ? 0 : length + 1;
        }
    }
    return NULL;
}

static uint64_t loop(assay_job *job, void *state, uint64_t iterations) {
    (void)job, (void)state;
    for (uint64_t i = 0; i < iterations; i++) {
        entry table[SLOTS] = {0};
        const char *word = text[next_line++ % LINES];
        for (const char *end = word; *end; end++) {
            if (*end != ' ')
                continue;
            if (end > word)
                count_word(table, word, (size_t)(end - word));
            word = end + 1;
        }
        rank(table);
    }
    return iterations;
}

// Each word's count is found again by searching the line, and together they cover its letters.
static void check(assay_job *job, void *state) {
    (void)state;
    const char *line = text[(next_line - 1) % LINES];
    size_t letters = 0;
    for (const entry *found = ranked; found < ranked + ranked_count; found++) {
        size_t count = 0;
        for (const char *at = line; *at; at++)
            count += (at == line || at[-1] == ' ') && strcspn(at, " ") == found->length &&
                     strncmp(at, found->word, found->length) == 0;
        if (count != found->count || (found > ranked && found[-1].count < count))
            assay_fail(job, "a word has the wrong count, or is out of order");
        letters += count * found->length;
    }
    for (const char *at = line; *at; at++)
        letters -= *at != ' ';
    if (letters != 0)
        assay_fail(job, "a word is missing");
}

static const assay_case words_case = {
    .name = "calibration/words",
    .unit = "line",
    .variants = (const assay_variant[]){{.name = "plain"}, {0}},
    .setup = setup,
    .loop = loop,
    .check = check,
};
ASSAY_REGISTER(words_case)
