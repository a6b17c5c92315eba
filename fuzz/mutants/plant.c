// plant SEED COUNT FILE... -- FLAG...: draws mutants of impl/ from those C files and their headers,
// and rewrites the sources so that one build holds them all, each behind MUTANT(number). It prints
// a line for each. Run it in a copy of the tree.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "base/rng.h"
#include "mutants/sites.h"

typedef struct {
    site at;
    unsigned number;
} mutant;

static int compare(unsigned a, unsigned b) {
    return (a > b) - (a < b);
}

// An expression comes before those inside it.
static int by_place(const void *left, const void *right) {
    const site *a = left, *b = right;
    return strcmp(a->file, b->file) ?: compare(a->start, b->start) ?: compare(b->end, a->end)
           ?: compare(a->cut_start, b->cut_start) ?: strcmp(a->replacement, b->replacement);
}

// Oracles are what judges, and no check could come to code that this processor cannot run.
static bool may_change(const char *file) {
    return !g_str_has_prefix(file, "impl/ref/") &&
           (isa_best() == ISA_IFMA || !strstr(file, "ifma"));
}

static void keep_distinct(GArray *sites) {
    g_array_sort(sites, by_place);
    site *all = (site *)sites->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < sites->len; i++)
        if (may_change(all[i].file) && (kept == 0 || by_place(&all[kept - 1], &all[i]) != 0))
            all[kept++] = all[i];
    g_array_set_size(sites, kept);
}

static GArray *draw(GArray *sites, unsigned count, rng generator) {
    GArray *drawn = g_array_new(false, false, sizeof(mutant));
    for (unsigned i = 0; i < sites->len; i++)
        if (rng_below(&generator, sites->len - i) < count - drawn->len)
            g_array_append_vals(drawn, &(mutant){g_array_index(sites, site, i), drawn->len + 1}, 1);
    return drawn;
}

static char *mutated_text(const site *at, const char *text) {
    return g_strdup_printf("%.*s%s%.*s", (int)(at->cut_start - at->start), text + at->start,
                           at->replacement, (int)(at->end - at->cut_end), text + at->cut_end);
}

static void print_mutant(const mutant *one, const char *text) {
    const site *at = &one->at;
    g_autofree char *before = g_strndup(text + at->start, at->end - at->start),
                    *after = mutated_text(at, text),
                    *both = at->is_statement ? g_strdup_printf("without `%s`", before)
                                             : g_strdup_printf("`%s` for `%s`", after, before);
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *line = g_regex_replace_literal(spaces, both, -1, 0, " ", 0, NULL);
    printf("%u %s:%u %s\n", one->number, at->file, at->line, line);
}

// Writes [from, to) with the mutants that lie in it, and gives the first mutant beyond.
static const mutant *write_range(GString *out, const char *text, unsigned from, unsigned to,
                                 const mutant *next, const mutant *end) {
    while (next < end && next->at.start < to) {
        const site *at = &next->at;
        g_autofree char *mutated = mutated_text(at, text);
        print_mutant(next, text);
        g_string_append_len(out, text + from, at->start - from);
        g_string_append_printf(out, "(MUTANT(%u) ? (%s) : %s(", next->number,
                               at->is_statement ? "(void)0" : mutated,
                               at->is_statement ? "(void)" : "");
        next = write_range(out, text, at->start, from = at->end, next + 1, end);
        g_string_append(out, "))");
    }
    g_string_append_len(out, text + from, to - from);
    return next;
}

static void rewrite_file(const mutant *first, const mutant *end) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) out = g_string_new("#include \"mutants/choice.h\"\n");
    g_autofree char *text = NULL;
    size_t size;
    if (g_file_get_contents(first->at.file, &text, &size, &error)) {
        write_range(out, text, 0, (unsigned)size, first, end);
        g_file_set_contents(first->at.file, out->str, (gssize)out->len, &error);
    }
    if (error)
        g_error("%s", error->message);
}

int main(int count, const char *const *words) {
    int files_end = 3;
    while (files_end < count && strcmp(words[files_end], "--") != 0)
        files_end++;
    if (files_end >= count) {
        fprintf(stderr, "usage: %s SEED COUNT FILE... -- FLAG...\n", words[0]);
        return 2;
    }
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(site));
    for (int i = 3; i < files_end; i++)
        sites_find(sites, words[i], "impl/", words + files_end + 1, count - files_end - 1);
    keep_distinct(sites);
    g_autoptr(GArray) drawn = draw(sites, (unsigned)strtoul(words[2], NULL, 10),
                                   rng_stream(strtoull(words[1], NULL, 10), 0));
    fprintf(stderr, "Drew %u of %u possible mutants\n", drawn->len, sites->len);
    const mutant *first = (const mutant *)drawn->data, *end = first + drawn->len;
    for (const mutant *next = first; first < end; first = next) {
        while (next < end && next->at.file == first->at.file)
            next++;
        rewrite_file(first, next);
    }
    return 0;
}
