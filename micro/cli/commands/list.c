#include "cli/command.h"
#include "report/format.h"

enum { HELP_COLUMN = 25 };

static const char *help_of(const char *help, unsigned flags) {
    return text_format("%s%s", help ? help : "", flags & ASSAY_ON_REQUEST ? " (on request)" : "");
}

static void print_options(int indent, const char *prefix, const assay_option *options) {
    for (const assay_option *one = options; one->name; one++)
        print_entry(stdout, indent, HELP_COLUMN,
                    text_format("%s%s=%s", prefix, one->name, one->fallback),
                    text_format("%s (%s)", help_of(one->help, 0), option_range(one)));
}

static int run(const text_list *operands) {
    const case_info **cases;
    reason why;
    if (catalog_match(&cases, operands->count ? operands->items[0] : "*", &why) != STATUS_OK)
        return complain(why.text);
    for (size_t i = 0, shown = 0; cases[i]; i++) {
        const case_info *declared = cases[i];
        if (operands->count == 0 && given.libraries.count > 0 && !declared->library)
            continue;
        if (shown++ > 0)
            putchar('\n');
        print_entry(stdout, 0, HELP_COLUMN, declared->name,
                    help_of(declared->help, declared->flags));
        print_options(2, "--set ", declared->params);
        for (const assay_variant *variant = declared->variants; variant->name; variant++) {
            print_entry(stdout, 2, HELP_COLUMN,
                        variant->flags & ASSAY_LIBRARY ? "./PATH.so" : variant->name,
                        help_of(variant->help, variant->flags));
            print_options(4, ":", variant->switches);
        }
        if (declared->flags & ASSAY_PRELOADS)
            print_entry(stdout, 2, HELP_COLUMN, "./PATH.so",
                        "your own malloc; its switches are environment variables");
        if (declared->library)
            print_entry(stdout, 2, HELP_COLUMN, "./PATH.so",
                        "another build of this library; :" BUILD_VARIANT_SWITCH
                        "=NAME picks its variant");
    }
    return EXIT_FINE;
}

const command list_command = {
    .name = "list",
    .usage = "[PATTERN]",
    .help = "cases, parameters, variants and switches",
    .example = "assay list prover",
    .run = run,
    .operands_max = 1,
    .flags = NEEDS_CATALOG | TAKES_CASE,
    .options = (const option[]){LOAD_OPTION, {0}},
};
