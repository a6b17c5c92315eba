#include "run/programs/phases.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GROUPS_MAX = 10 };

// The length of the unit that `text` starts with, or 0.
static size_t read_unit(double *nanoseconds, const char *text) {
    static const struct {
        const char *names;
        double nanoseconds;
    } units[] = {
        {"ns nsec nanos nanosecond nanoseconds", 1},
        {"us µs μs usec micros microsecond microseconds", 1e3},
        {"ms msec millis millisecond milliseconds", 1e6},
        {"s sec secs second seconds", 1e9},
        {"m min mins minute minutes", 60e9},
        {"h hour hours", 3600e9},
    };
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        for (const char *name = units[i].names; *name; name += *name == ' ') {
            size_t length = strcspn(name, " ");
            if (strncmp(text, name, length) == 0 && !isalpha((uint8_t)text[length])) {
                *nanoseconds = units[i].nanoseconds;
                return length;
            }
            name += length;
        }
    }
    return 0;
}

// POSIX has none of \d, (?:...) and (?<name>...), which most other dialects do.
static char *as_posix(const char *pattern) {
    char *posix = arena_alloc(5 * strlen(pattern) + 1, 1), *end = posix;
    for (bool in_brackets = false; *pattern;) {
        if (g_str_has_prefix(pattern, "\\d")) {
            end = stpcpy(end, in_brackets ? "0-9" : "[0-9]");
            pattern += 2;
        } else if (in_brackets && pattern[0] == '\\' && pattern[1] && strchr("ws", pattern[1])) {
            end = stpcpy(end, pattern[1] == 'w' ? "a-zA-Z0-9_" : " \t");
            pattern += 2;
        } else if (!in_brackets && g_str_has_prefix(pattern, "(?") && strpbrk(pattern, ":>")) {
            *end++ = '(';
            pattern = strpbrk(pattern, ":>") + 1;
        } else {
            in_brackets = in_brackets ? *pattern != ']' : *pattern == '[';
            if (!in_brackets && pattern[0] == '\\' && pattern[1])
                *end++ = *pattern++;
            *end++ = *pattern++;
        }
    }
    return posix;
}

status phases_open(phase_reader *reader, const text_list *patterns, const char *unit, reason *why) {
    *reader = (phase_reader){.patterns = arena_alloc(patterns->count, sizeof *reader->patterns)};
    if (unit && read_unit(&reader->unit_ns, unit) != strlen(unit))
        return FAIL(why, STATUS_BAD_INPUT, "--phase-unit takes ns, us, ms or s, not '%s'", unit);
    for (; reader->count < patterns->count; reader->count++) {
        phase_pattern *next = &reader->patterns[reader->count];
        next->written = patterns->items[reader->count];
        int error = regcomp(&next->compiled, as_posix(next->written), REG_EXTENDED);
        if (error) {
            char message[128];
            regerror(error, &next->compiled, message, sizeof message);
            return FAIL(why, STATUS_BAD_INPUT, "--phase '%s' is not a regular expression: %s",
                        next->written, message);
        }
    }
    return STATUS_OK;
}

void phases_close(phase_reader *reader) {
    for (size_t i = 0; i < reader->count; i++)
        regfree(&reader->patterns[i].compiled);
}

typedef struct {
    const char *start, *end; // NULL if there is none
    double value;            // in nanoseconds if it has a unit
    bool has_unit;
} duration;

// Such as "12", "1.5e3 us" or "1m2.5s".
static duration read_duration(const char *text) {
    duration found = {0};
    for (const char *at = text; isdigit((uint8_t)at[at[0] == '.']);) {
        char *end;
        double number = strtod(at, &end), unit;
        const char *suffix = end + strspn(end, " ");
        size_t length = read_unit(&unit, suffix);
        if (length == 0)
            return found.start ? found : (duration){text, end, number, false};
        at = suffix + length;
        found = (duration){text, at, found.value + number * unit, true};
    }
    return found;
}

// The last with a unit, or else the last. Digits within a word are part of a name.
static duration last_duration(const char *line) {
    duration last = {0};
    for (const char *at = line; *at;) {
        bool within_word = at > line && (isalnum((uint8_t)at[-1]) || at[-1] == '_');
        duration next = within_word || *at == '.' ? (duration){0} : read_duration(at);
        if (next.start && (next.has_unit || !last.has_unit))
            last = next;
        at = next.start ? next.end : at + 1;
    }
    return last;
}

static void copy_name(char *name, const char *start, const char *end) {
    static const char padding[] = " \t:=.,-[(";
    start += strspn(start, " \t");
    while (end > start && strchr(padding, end[-1]))
        end--;
    snprintf(name, READING_NAME_SIZE, "%.*s", end > start ? (int)(end - start) : 0, start);
}

// The time is the last group that holds one, and the name is the first other group. Without such
// groups they are the line's last time and what comes before it.
static duration parse(char *name, const char *line, const regmatch_t *groups) {
    duration time = {0};
    for (size_t i = GROUPS_MAX; --i > 0;) {
        duration held =
            groups[i].rm_so >= 0 ? read_duration(line + groups[i].rm_so) : (duration){0};
        // An earlier group that reaches as far holds this one, as in (\d+(\.\d+)?).
        if (held.start && held.end >= line + groups[i].rm_eo &&
            (!time.start || held.end >= time.end))
            time = held;
    }
    time = time.start ? time : last_duration(line);
    name[0] = '\0';
    for (size_t i = 1; i < GROUPS_MAX && time.start && !name[0]; i++)
        if (groups[i].rm_so >= 0 &&
            (line + groups[i].rm_eo <= time.start || line + groups[i].rm_so >= time.end))
            copy_name(name, line + groups[i].rm_so, line + groups[i].rm_eo);
    if (time.start && !name[0])
        copy_name(name, line + groups[0].rm_so, time.start);
    return time;
}

static bool touches_comma(const char *line, duration time) {
    return (time.start - line >= 2 && time.start[-1] == ',' && isdigit((uint8_t)time.start[-2])) ||
           (!time.has_unit && time.end[0] == ',' && isdigit((uint8_t)time.end[1]));
}

status phases_read(phase_reader *reader, bool *matched, readings *phases, const char *line,
                   reason *why) {
    regmatch_t groups[GROUPS_MAX];
    *matched = false;
    for (size_t i = 0; i < reader->count; i++) {
        if (regexec(&reader->patterns[i].compiled, line, GROUPS_MAX, groups, 0) != 0)
            continue;
        reader->patterns[i].matched = true;
        if (*matched)
            continue;
        *matched = true;
        char name[READING_NAME_SIZE];
        duration time = parse(name, line, groups);
        if (!time.start || !isfinite(time.value * 1e9))
            return FAIL(why, STATUS_BAD_INPUT, "--phase '%s' matches a line with no time: %.200s",
                        reader->patterns[i].written, line);
        if (touches_comma(line, time))
            return FAIL(why, STATUS_BAD_INPUT,
                        "a comma makes this phase's time ambiguous; try LC_ALL=C: %.200s", line);
        double *total = readings_at(phases, name[0] ? name : "time");
        if (!total)
            return FAIL(why, STATUS_BAD_INPUT,
                        "there are more than %d phases; put the name in a group of its own, as in "
                        "'^(\\w+) .*took'",
                        READINGS_MAX);
        reader->assumed |= !time.has_unit && reader->unit_ns == 0;
        *total += time.value * (time.has_unit ? 1 : reader->unit_ns > 0 ? reader->unit_ns : 1e9);
    }
    return STATUS_OK;
}
