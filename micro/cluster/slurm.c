#include "cluster/slurm.h"

#include <stdlib.h>
#include <string.h>

// Gives how many words the option at that place takes up, or 0 if it is another.
static size_t match(const char **value, const text_list *words, size_t place, const char *name,
                    char letter) {
    const char *word = words->items[place];
    bool is_short = letter && word[0] == '-' && word[1] == letter;
    if (strcmp(word, name) == 0 || (is_short && !word[2])) {
        *value = place + 1 < words->count ? words->items[place + 1] : "";
        return 2;
    }
    if (!is_short && !(g_str_has_prefix(word, name) && word[strlen(name)] == '='))
        return 0;
    *value = word + (is_short ? 2 : strlen(name) + 1);
    return 1;
}

const char *slurm_option(const text_list *words, const char *name, char letter) {
    const char *value = NULL;
    for (size_t i = 0; i < words->count; i++)
        match(&value, words, i, name, letter);
    return value;
}

// Each would take the jobs out of assay's sight, or run something else.
static const struct {
    const char *name;
    char letter;
} reserved[] = {{"--array", 'a'},   {"--job-name", 'J'}, {"--output", 'o'}, {"--error", 'e'},
                {"--chdir", 'D'},   {"--clusters", 'M'}, {"--wait", 'W'},   {"--wrap", 0},
                {"--test-only", 0}, {"--quiet", 'Q'}};

status slurm_read_options(text_list *words, const text_list *written, reason *why) {
    *words = (text_list){0};
    for (size_t i = 0; i < written->count; i++) {
        g_auto(GStrv) parts = NULL;
        g_autoptr(GError) error = NULL;
        if (g_shell_parse_argv(written->items[i], NULL, &parts, &error))
            text_list_extend(words, &(text_list){parts, g_strv_length(parts)});
        else if (error->code != G_SHELL_ERROR_EMPTY_STRING)
            return FAIL(why, STATUS_BAD_INPUT, "--slurm has an open quote: %s", written->items[i]);
    }
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *before = i ? words->items[i - 1] : "";
        // sbatch would take any other word for the script.
        if (word[0] == '-' ? !word[strspn(word, "-")] : before[0] != '-' || strchr(before, '='))
            return FAIL(why, STATUS_BAD_INPUT,
                        "--slurm takes options for sbatch, such as '--partition=big', but got '%s'",
                        word);
    }
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (slurm_option(words, reserved[i].name, reserved[i].letter))
            return FAIL(why, STATUS_BAD_INPUT,
                        "--slurm cannot pass %s, since assay names and follows the jobs itself",
                        reserved[i].name);
    return STATUS_OK;
}

// From [DAYS-][HOURS:]MINUTES:SECONDS, or 0 from a word.
static int64_t minutes_in(const char *limit) {
    const char *hyphen = strchr(limit, '-');
    text_list parts = text_split(hyphen ? hyphen + 1 : limit, ':');
    int64_t minutes = 0;
    for (size_t i = 0; i + 1 < parts.count; i++)
        minutes = 60 * minutes + strtoll(parts.items[i], NULL, 10);
    return minutes + (hyphen ? strtoll(limit, NULL, 10) * 24 * 60 : 0);
}

status slurm_list_nodes(slurm_nodes *nodes, const text_list *options, reason *why) {
    enum { NAME, PARTITION, STATE, LIMIT, MIB, CPUS, RESOURCES, FIELDS };
    const char *partition = slurm_option(options, "--partition", 'p'),
               *chosen = slurm_option(options, "--nodelist", 'w');
    partition = partition ? partition : getenv("SBATCH_PARTITION");
    text_list words = WORDS("sinfo", "--noheader", "--Node", "--format=%N|%P|%t|%l|%m|%c|%G"),
              lines;
    if (partition)
        text_list_add(&words, text_format("--partition=%s", partition));
    if (chosen)
        text_list_add(&words, text_format("--nodes=%s", chosen));
    if (program_ask(&lines, &words, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    // The default partition has a star. Without one, the site picks a partition by its own rules.
    bool only_default =
        !partition &&
        g_regex_match_simple("^[^|]*\\|[^|]*\\*\\|", text_join(&lines, "\n"), G_REGEX_MULTILINE, 0);
    GHashTable *seen = text_table();
    *nodes = (slurm_nodes){arena_alloc(lines.count, sizeof(slurm_node))};
    for (size_t i = 0; i < lines.count; i++) {
        text_list fields = text_split(lines.items[i], '|');
        char **row = fields.items;
        if (fields.count != FIELDS || (only_default && !g_str_has_suffix(row[PARTITION], "*")) ||
            !g_hash_table_add(seen, row[NAME]))
            continue;
        nodes->items[nodes->count++] = (slurm_node){
            row[NAME],
            !g_regex_match_simple("^(down|drain|drng|fail|inval|futr)|\\*", row[STATE], 0, 0),
            strstr(row[RESOURCES], "gpu"),
            strtoll(row[MIB], NULL, 10),
            strtoll(row[CPUS], NULL, 10),
            minutes_in(row[LIMIT])};
    }
    return STATUS_OK;
}

status slurm_choose_among(text_list *options, const slurm_nodes *chosen, reason *why) {
    text_list others = {0}, names = {0}, excluded = {0};
    const char *value;
    for (size_t i = 0, taken; i < options->count; i += MAX(taken, 1))
        if (!(taken = match(&value, options, i, "--nodelist", 'w')))
            text_list_add(&others, options->items[i]);
    slurm_nodes all;
    if (slurm_list_nodes(&all, &others, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    for (size_t i = 0; i < chosen->count; i++)
        text_list_add(&names, chosen->items[i].name);
    if ((value = slurm_option(&others, "--exclude", 'x')))
        text_list_add(&excluded, value);
    for (size_t i = 0; i < all.count; i++)
        if (!text_list_has(&names, all.items[i].name))
            text_list_add(&excluded, all.items[i].name);
    if (excluded.count)
        text_list_add(&others, text_format("--exclude=%s", text_join(&excluded, ",")));
    *options = others;
    return STATUS_OK;
}

static void lower_to(int64_t *limit, const char *text, const char *name, int64_t divisor) {
    const char *found = strstr(text, name);
    int64_t value =
        found ? strtoll(found + strlen(name) + strspn(found + strlen(name), " ="), NULL, 10)
              : INT64_MAX;
    *limit = MAX(MIN(*limit, value / divisor), 1);
}

status slurm_array_limits(int64_t *each, int64_t *all, reason *why) {
    // Enough to fill most clusters, and few enough to leave others room in the queue.
    enum { ELEMENTS_MAX = 1000, SHARE_OF_QUEUE = 4 };
    text_list words = WORDS("scontrol", "show", "config"), lines;
    if (program_ask(&lines, &words, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const char *text = text_join(&lines, "\n");
    *each = *all = ELEMENTS_MAX;
    lower_to(each, text, "MaxArraySize", 1);
    lower_to(each, text, "max_array_tasks", 1);
    lower_to(all, text, "MaxJobCount", SHARE_OF_QUEUE);
    return STATUS_OK;
}

status slurm_submit(const char **job, const text_list *words, reason *why) {
    text_list all = WORDS("sbatch", "--parsable"), lines;
    text_list_extend(&all, words);
    if (program_ask(&lines, &all, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    // A site's wrapper may print lines of its own.
    for (size_t i = lines.count; i-- > 0;) {
        *job = text_split(lines.items[i], ';').items[0];
        if (g_regex_match_simple("^\\d+$", *job, 0, 0))
            return STATUS_OK;
    }
    return FAIL(why, STATUS_BAD_INPUT, "sbatch gave no job's number%s%s",
                lines.count ? ", but: " : "", lines.count ? lines.items[0] : "");
}

bool slurm_wants_fewer(const reason *refusal) {
    return g_regex_match_simple("MaxSubmit|SubmitJobs?Limit", refusal->text, 0, 0);
}

status slurm_try_node(const char *node, const text_list *options, reason *why) {
    text_list words = WORDS("sbatch", "--test-only", "--nodes=1"), lines;
    // Slurm foresees no start for a job that is held.
    for (size_t i = 0; i < options->count; i++)
        if (strcmp(options->items[i], "--hold") != 0 && strcmp(options->items[i], "-H") != 0)
            text_list_add(&words, options->items[i]);
    if (node)
        text_list_add(&words, text_format("--nodelist=%s", node));
    text_list_add(&words, "--wrap=true");
    return program_ask(&lines, &words, why);
}

status slurm_list_jobs(slurm_queue *queue, const char *name, reason *why) {
    enum { FIELDS = 5 };
    text_list words = WORDS("squeue", "--noheader", "--all", "--array", "--states=all",
                            text_format("--name=%s", name), "--format=%F|%K|%T|%N|%r"),
              lines;
    if (program_ask(&lines, &words, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    *queue = (slurm_queue){arena_alloc(lines.count, sizeof(slurm_job))};
    for (size_t i = 0; i < lines.count; i++) {
        text_list fields = text_split(lines.items[i], '|');
        char **row = fields.items;
        if (fields.count >= FIELDS)
            queue->items[queue->count++] = (slurm_job){row[0], row[1], row[2], row[3], row[4]};
    }
    return STATUS_OK;
}

bool slurm_is_waiting(const slurm_job *one) {
    return strcmp(one->state, "PENDING") == 0 || g_str_has_prefix(one->state, "REQUEUE");
}

bool slurm_has_ended(const slurm_job *one) {
    static const char *const ends[] = {"BOOT_FAIL", "CANCELLED", "COMPLETED",     "DEADLINE",
                                       "FAILED",    "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED",
                                       "TIMEOUT",   NULL};
    return g_strv_contains(ends, one->state);
}

bool slurm_is_hopeless(const slurm_job *one) {
    return slurm_is_waiting(one) &&
           g_regex_match_simple(
               "^(Partition(TimeLimit|NodeLimit|Config)|BadConstraints|DependencyNeverSatisfied|"
               "MaxMemPerLimit|\\w+Per(Job|Node)(Limit)?)$",
               one->cause, 0, 0);
}

status slurm_cancel(const char *which, reason *why) {
    text_list words = WORDS("scancel", "--quiet", which), lines;
    return program_ask(&lines, &words, why);
}
