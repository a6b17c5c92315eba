#include "filecoin/vanilla/protocol/registry.h"

#include <stdio.h>
#include <string.h>

// Each kind's current one comes first. The chain's number for one is its family's, plus its size's.
static const struct family {
    const char *before_size, *after_size;
    proof_kind kind;
    challenge_rule rule;
    unsigned number;
} families[] = {
    {"StackedDrg", "V1_1", KIND_POREP, DRAWN_FROM_SEED, 5},
    {"StackedDrg", "V1", KIND_POREP, DRAWN_FROM_SEED, 0},
    {"StackedDrg", "V1_1_Feat_SyntheticPoRep", KIND_POREP, DRAWN_SYNTHETICALLY, 10},
    {"StackedDrg", "V1_2_Feat_NonInteractivePoRep", KIND_POREP, DRAWN_FROM_COMMITMENT, 15},
    {"StackedDrgWindow", "V1_2", KIND_WINDOW_POST, DRAWN_BY_SECTOR, 10},
    {"StackedDrgWindow", "V1", KIND_WINDOW_POST, DRAWN_BY_POSITION, 5},
    {"StackedDrgWinning", "V1", KIND_WINNING_POST, DRAWN_BY_POSITION},
    {"StackedDrg", "V1", KIND_SNAP, DRAWN_FROM_COMMITMENT},
};

static registered_proof member_of(const struct family *family, sector_size size) {
    registered_proof type = {.number = family->number + size,
                             .shape = filecoin_shape_of(family->kind, size),
                             .rule = family->rule};
    snprintf(type.name, sizeof type.name, "%s%s%s", family->before_size, sector_size_names[size],
             family->after_size);
    if (family->kind == KIND_POREP) {
        const bool full_size = size >= SECTOR_32GIB;
        type.partitions =
            family->rule == DRAWN_FROM_COMMITMENT ? (full_size ? 126 : 13) : (full_size ? 10 : 1);
        type.porep_id.limbs[0] = type.number;
        type.first_graph = family->number == 0;
    } else if (family->kind != KIND_WINDOW_POST) {
        type.partitions = (size_t)1 << type.shape.partition_bits;
    }
    return type;
}

static status refuse(proof_kind kind, sector_size size, const char *name, reason *why) {
    char known[4 * (PROOF_NAME_SIZE + 2)] = "";
    size_t used = 0;
    for (const struct family *family = families; family < families + COUNT_OF(families); family++)
        if (family->kind == kind)
            used += (size_t)snprintf(known + used, sizeof known - used, "%s%s%s%s",
                                     used ? ", " : "", family->before_size,
                                     size < SECTOR_SIZES ? sector_size_names[size] : "<size>",
                                     family->after_size);
    return FAIL(why, STATUS_BAD_INPUT, "unknown proof type '%.80s': %s%s%s has %s", name,
                proof_kind_names[kind], size < SECTOR_SIZES ? " at " : "",
                size < SECTOR_SIZES ? sector_size_names[size] : "", known);
}

status registered_proof_find(registered_proof *found, proof_kind kind, sector_size size,
                             const char *name, reason *why) {
    for (const struct family *family = families; family < families + COUNT_OF(families); family++)
        for (sector_size each = 0; each < SECTOR_SIZES && family->kind == kind; each++) {
            *found = member_of(family, each);
            if (name ? strcmp(name, found->name) != 0 : each != size)
                continue;
            if (size == SECTOR_SIZES || each == size)
                return STATUS_OK;
            return FAIL(why, STATUS_BAD_INPUT, "the proof type %s is for sectors of %s, not %s",
                        found->name, sector_size_names[each], sector_size_names[size]);
        }
    return refuse(kind, size, name ? name : "", why);
}

bool registered_proof_numbered(registered_proof *found, proof_kind kind, uint64_t number) {
    for (const struct family *family = families; family < families + COUNT_OF(families); family++)
        if (family->kind == kind && number - family->number < SECTOR_SIZES) {
            *found = member_of(family, (sector_size)(number - family->number));
            return true;
        }
    return false;
}
