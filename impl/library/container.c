#include "field/scalar_math.h"
#include "library/gadgets_link.h"
#include "library/library.h"

_Static_assert(sizeof(builder) == 352 && offsetof(builder, memory) == 312 &&
                   offsetof(circuit, net) == 128 && sizeof(script_step) == 40,
               "a change of layout needs a new GADGETS_VERSION");

static const gadgets_copy *loaded;

static status synthesize(const void *plan, synthesis_report *report, const circuit *wanted,
                         const builder_options *options, reason *why) {
    (void)plan;
    if (wanted->kind == CIRCUIT_NETLIST && loaded->version < GADGETS_VERSION_FOR_NETLISTS)
        return FAIL(why, STATUS_UNAVAILABLE,
                    "the library was built before assay_gadgets.h had this circuit; rebuild it");
    builder work;
    circuit_begin(&work, wanted, false, options);
    loaded->build(&work, wanted);
    return circuit_finish(&work, report, why);
}

status library_container(const lc_table **table, const char *path, reason *why) {
    static const lc_table adapter = {.synthesize = synthesize};
    const void *found;
    status outcome = library_find(&found, path, EXPORT_CONTAINER, why);
    if (outcome != STATUS_OK)
        return outcome;
    loaded = found;
    if (loaded->version < 1 || loaded->version > GADGETS_VERSION)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s was built for version %d of assay_gadgets.h, and this is version %d; "
                    "rebuild it",
                    path, loaded->version, GADGETS_VERSION);
    *loaded->host =
        (gadgets_host){builder_resize, builder_grow_variables, builder_grow_rows, scalar_mul};
    *table = &adapter;
    return STATUS_OK;
}
