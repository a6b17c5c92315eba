#include "plan/suite.h"

#include <string.h>

// The options keep users' own start-up files out, and hashes are seeded so that runs are alike.
static const suite_program programs[] = {
    {"g++", "g++", "g++", "g++ -O2 -S -o - input.cc"},
    // Another Python on the PATH may be a wrapper. Few objects reach malloc without PYTHONMALLOC.
    {"python", "python3", "/usr/bin/python3",
     "/usr/bin/python3 -s -m json.tool --sort-keys orders.json",
     "PYTHONMALLOC=malloc PYTHONHASHSEED=0 PYTHONUNBUFFERED PYTHONHOME PYTHONPATH"},
    {"lua", "lua5.4", "lua5.4", "lua5.4 -E index.lua text"},
    {"sqlite", "sqlite3", "sqlite3", "sqlite3 -batch -bail -init shop.sql :memory: .quit"},
    {"redis", "redis-server", "redis-server redis-cli", "sh serve-redis.sh", .is_server = true},
    {"ripgrep", "ripgrep", "rg", "rg --no-config --no-ignore-parent -n -w -f patterns tree -j",
     .is_threaded = true},
    {"perl", "perl", "perl pod2man", "perl -S pod2man --date=today manual.pod", "PERL_HASH_SEED=0",
     .is_held_out = true},
    {"jq", "jq", "jq", "jq -c -f sales.jq orders.json", .is_held_out = true},
    {"z3", "z3", "z3", "z3 schedules.smt2", .is_held_out = true},
};

case_info suite_declare(const case_info *preloading) {
    static const clause_info no_clause;
    static const assay_option usual[] = {
        {.name = "program",
         .fallback = "all",
         .help = "a case for each; slab is tuned on `tuning`"},
        {.name = "scale", .fallback = "1", .help = "multiplies the input", .min = 1, .max = 100},
        {.name = "threads",
         .fallback = "2",
         .help = "for ripgrep",
         .min = 1,
         .max = 256,
         .kind = ASSAY_CORES},
        {0}};
    assay_option *params = memcpy(arena_alloc(1, sizeof usual), usual, sizeof usual);
    params->words = "all|tuning|held-out";
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        params->words = text_format("%s|%s", params->words, programs[i].name);
    size_t count = 0;
    while (preloading->variants[count].name)
        count++;
    assay_variant *variants = arena_alloc(count + 1, sizeof *variants);
    for (size_t i = 0; i < count; i++) {
        variants[i] = preloading->variants[i];
        variants[i].flags &= ~(unsigned)ASSAY_ON_REQUEST;
    }
    return (case_info){.name = SUITE_CASE,
                       .help = "real programs, gated on equal output; `alloc` alone leaves it out",
                       .unit = "run",
                       .params = params,
                       .variants = variants,
                       .clauses = &no_clause,
                       .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
                       .is_suite = true};
}

const suite_program **suite_choose(const char *word) {
    const suite_program **chosen = arena_alloc(COUNT_OF(programs) + 1, sizeof(suite_program *));
    size_t count = 0;
    for (const suite_program *one = programs; one < programs + COUNT_OF(programs); one++)
        if (strcmp(word, "all") == 0 || strcmp(word, one->name) == 0 ||
            strcmp(word, one->is_held_out ? "held-out" : "tuning") == 0)
            chosen[count++] = one;
    return chosen;
}

case_plan suite_narrow(const case_plan *one, const suite_program *chosen) {
    case_plan narrowed = *one;
    narrowed.params = (settings){0};
    for (const setting *param = one->params.items; param < one->params.items + one->params.count;
         param++)
        if (chosen->is_threaded || strcmp(param->name, "threads") != 0)
            settings_put(&narrowed.params, param->name,
                         strcmp(param->name, "program") == 0 ? chosen->name : param->value,
                         &(reason){""});
    return narrowed;
}

const suite_program *suite_program_of(const case_plan *one) {
    return *suite_choose(settings_get(&one->params, "program"));
}

int64_t suite_number(const case_plan *one, const char *param) {
    const char *given = settings_get(&one->params, param);
    int64_t number;
    return given && option_number(&number, given) ? number : 1;
}
