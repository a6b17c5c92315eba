#include "cli/commands.h"
#include "harness/contender.h"
#include "report/format.h"

enum { HELP_COLUMN = 25 };

static const char *help_of(const char *help, unsigned flags) {
    return text_format("%s%s", help ? help : "", flags & ASSAY_ON_REQUEST ? " (on request)" : "");
}

static void print_options(int indent, const char *prefix, const assay_option *options) {
    for (const assay_option *option = options; option && option->name; option++)
        print_entry(stdout, indent, HELP_COLUMN,
                    text_format("%s%s=%s", prefix, option->name, option->fallback),
                    text_format("%s (%s)", help_of(option->help, 0), option_range(option)));
}

int command_list(const arguments *given) {
    registered_case *cases;
    size_t count;
    reason why;
    if (plan_match(&cases, &count, given->asked.pattern ? given->asked.pattern : "*", &why) !=
        STATUS_OK)
        return complain(why.text);
    for (size_t i = 0; i < count; i++) {
        const assay_case *declared = cases[i].declared;
        if (i > 0)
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
        if (cases[i].library)
            print_entry(stdout, 2, HELP_COLUMN, "./PATH.so",
                        "another build of this library; :" BUILD_VARIANT_SWITCH
                        "=NAME picks its variant");
    }
    return EXIT_FINE;
}
