#include "cli/help.h"

#include "os/build.h"
#include "report/format.h"

enum { COMMAND_COLUMN = 38, OPTION_COLUMN = 29 };

#define SUMMARY "checks that code is right, then measures whether it is faster"
#define STATUSES "0 fine, 1 a failed gate, fault or invalid proof, 2 bad usage, 3 slower"

static char *usage_of(const command *own) {
    return text_format("assay %s%s%s", own->name, *own->usage ? " " : "", own->usage);
}

static char *option_usage(const option *one) {
    return one->value ? text_format("%s %s", one->name, one->value) : text_format("%s", one->name);
}

static void print_overview(FILE *out) {
    print_wrapped(out, 0, "assay " SUMMARY ".");
    fputc('\n', out);
    for (const command *const *own = commands; *own; own++)
        print_entry(out, 2, COMMAND_COLUMN, usage_of(*own), (*own)->help);
    fputc('\n', out);
    print_wrapped(
        out, 0,
        "PATTERN is a case, a subject or a glob. `assay COMMAND --help` lists the options.");
    print_wrapped(out, 0, "Exit status: " STATUSES ".");
}

void help_print(FILE *out, const command *own) {
    if (!own) {
        print_overview(out);
        return;
    }
    print_wrapped(out, 0, text_format("%s [OPTIONS]: %s", usage_of(own), own->help));
    fputc('\n', out);
    for (const command *const *inner = own->subcommands; inner && *inner; inner++)
        print_entry(out, 2, COMMAND_COLUMN, usage_of(*inner), (*inner)->help);
    for (const option *one = own->options; one && one->name; one++)
        print_entry(out, 2, OPTION_COLUMN, option_usage(one), one->help);
    if (!own->subcommands)
        print_entry(out, 2, OPTION_COLUMN, help_option.name, help_option.help);
    // Whole, so that they can be copied.
    text_list examples = text_split(own->example, '\n');
    fprintf(out, "\nExample: %s\n", text_join(&examples, "\n         "));
}

static char *as_troff(const char *text) {
    text = text_replace(text_replace(text, '\\', "\\e"), '-', "\\-");
    return text_format("\\&%s", text_replace(text, '\'', "\\(aq"));
}

static void print_manual_entry(FILE *out, const char *name, const char *text) {
    fprintf(out, ".TP\n\\fB%s\\fR\n%s\n", as_troff(name), as_troff(text));
}

static void print_manual_part(FILE *out, const command *own) {
    fprintf(out, ".SS %s\n%s\n", as_troff(usage_of(own)), as_troff(own->help));
    for (const option *one = own->options; one && one->name; one++)
        print_manual_entry(out, option_usage(one), one->help);
    fprintf(out, ".PP\n.EX\n%s\n.EE\n", as_troff(own->example));
}

int help_print_manual(FILE *out) {
    static const char *const words[][2] = {
        {"PATTERN", "A case such as alloc/fixed, a subject such as alloc, or a quoted glob."},
        {"VARIANT", "NAME[:SWITCH=VALUE]... A NAME with a slash in it is the path of your own "
                    "library, whose switches are environment variables."},
    };
    static const char *const variables[][2] = {
        {"NO_COLOR", "Turns colour off."},
        {"COLUMNS", "The width to fit the output to, in place of the terminal's."},
        {"XDG_CACHE_HOME", "Fuzzers' work and cachegrind's files go in its folder assay, unless "
                           "--out is given. It is ~/.cache by default."},
    };
    fprintf(out, ".TH ASSAY 1 \"\" \"assay %.12s\"\n.nh\n.ad l\n.SH NAME\nassay \\- " SUMMARY "\n",
            this_build.commit);
    fputs(
        ".SH SYNOPSIS\n.B assay\nCOMMAND [OPTIONS]\n.SH DESCRIPTION\nassay gates, times and "
        "fuzzes memory allocators, linear-combination containers, the stages of a Groth16 prover, "
        "and your own code. It never times what it has not shown to be correct.\n",
        out);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        print_manual_entry(out, words[i][0], words[i][1]);
    fputs(".SH COMMANDS\n", out);
    for (const command *const *row = commands; *row; row++) {
        print_manual_part(out, *row);
        for (const command *const *inner = (*row)->subcommands; inner && *inner; inner++)
            print_manual_part(out, *inner);
    }
    fputs(".SH EXIT STATUS\n" STATUSES ".\n.SH ENVIRONMENT\n", out);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        print_manual_entry(out, variables[i][0], variables[i][1]);
    fputs(".SH SEE ALSO\nThe guides and examples in share/doc/assay, under the same prefix.\n",
          out);
    return fflush(out) != 0;
}
