#include "cli/filecoin/shared.h"

#include "filecoin/vanilla/spelling.h"
#include "os/activity.h"

filecoin_options filecoin_given = {.miner_id = -1, .sector_id = -1};

text_list filecoin_kinds(void) {
    return text_split(PROOF_KIND_WORDS, '|');
}

status filecoin_kind(proof_kind *kind, const char *word, reason *why) {
    static const assay_option kinds = {.name = "KIND", .words = PROOF_KIND_WORDS};
    if (option_validate(&kinds, word, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    *kind = (proof_kind)option_word(&kinds, word);
    return STATUS_OK;
}

status filecoin_asked_shape(filecoin_shape *shape, const char *kind_word, reason *why) {
    static const assay_option sizes = {.name = "--sector-size", .words = SECTOR_SIZE_WORDS};
    const char *size = filecoin_given.sector_size;
    proof_kind kind;
    if (filecoin_kind(&kind, kind_word, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (!size)
        return FAIL(why, STATUS_BAD_INPUT, "give the size, such as --sector-size 2KiB or 32GiB");
    if (option_validate(&sizes, size, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    *shape = filecoin_shape_of(kind, (sector_size)option_word(&sizes, size));
    return STATUS_OK;
}

status filecoin_context(vanilla_context *context, reason *why) {
    const filecoin_options *asked = &filecoin_given;
    *context = (vanilla_context){
        .miner_id = asked->miner_id < 0 ? DEFAULT_MINER_ID : (uint64_t)asked->miner_id,
        .miner_given = asked->miner_id >= 0,
        .registered_proof = asked->registered_proof,
        .sector_id = (uint64_t)asked->sector_id,
        .sector_given = asked->sector_id >= 0,
    };
    if (asked->randomness && !node_from_hex(context->randomness, asked->randomness))
        return FAIL(why, STATUS_BAD_INPUT, "--randomness takes 64 hex digits, not '%s'",
                    asked->randomness);
    return STATUS_OK;
}

status filecoin_read_input(vanilla **opened, const char *kind_word, const char *path, reason *why) {
    proof_kind kind;
    vanilla_context context;
    *opened = NULL;
    if (filecoin_kind(&kind, kind_word, why) != STATUS_OK ||
        filecoin_context(&context, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    activity_begin(text_format("reading %s", path));
    status outcome = vanilla_read(opened, kind, path, &context, why);
    activity_end();
    return outcome;
}

status filecoin_check_partition(const vanilla *input, const char *path, size_t partition,
                                reason *why) {
    return partition < vanilla_partitions(input)
               ? STATUS_OK
               : FAIL(why, STATUS_BAD_INPUT, "%s has no partition %zu; its last is %zu", path,
                      partition, vanilla_partitions(input) - 1);
}
