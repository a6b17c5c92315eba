// assay filecoin vanilla KIND --sector-size SIZE -o FILE
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/filecoin/shared.h"
#include "filecoin/vanilla/spelling.h"
#include "os/activity.h"
#include "os/output_file.h"

// A sector's paths, its share of the trees and its text take at most that many bytes.
enum { POST_SECTORS_MAX = 100000, POST_SECTOR_BYTES = 64 << 10 };

static const char *output, *sealed, *cache, *comm_r;
static int64_t sectors;

static const output_kind vanilla_kind = {"a c1.json or a JSON list of vanilla proofs",
                                         vanilla_file_is_wrapped};

static status from_sparse(vanilla **made, const char *kind_word, const vanilla_context *context,
                          reason *why) {
    filecoin_shape shape;
    if (filecoin_asked_shape(&shape, kind_word, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (sectors && shape.kind != KIND_WINDOW_POST)
        return FAIL(why, STATUS_BAD_INPUT, "--sectors is only for window-post");
    const size_t count = sectors ? (size_t)sectors : shape.sectors;
    if (shape.kind == KIND_WINDOW_POST &&
        memory_check(count * POST_SECTOR_BYTES, text_format("a WindowPoSt of %zu sectors", count),
                     why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    activity_begin("making a sparse sector");
    return vanilla_make(made, &shape, context, given.asked.options.seed, why);
}

// Lotus and Curio name a sealed file s-t0MINER-SECTOR.
static void take_number_from_name(vanilla_context *context) {
    const char *name = arena_own(g_path_get_basename(sealed), g_free);
    if (!context->sector_given && g_regex_match_simple("^s-[tf]0\\d+-\\d{1,18}$", name, 0, 0)) {
        context->sector_id = strtoull(strrchr(name, '-') + 1, NULL, 10);
        context->sector_given = true;
    }
}

static status from_sealed(vanilla **made, const char *kind_word, vanilla_context *context,
                          reason *why) {
    uint8_t commitment[NODE_BYTES];
    filecoin_shape asked;
    if (!sealed || !cache)
        return FAIL(why, STATUS_BAD_INPUT, "a real sector needs both --sealed and --cache");
    if (sectors)
        return FAIL(why, STATUS_BAD_INPUT, "--sectors is only for sparse sectors");
    if (comm_r && !node_from_hex(commitment, comm_r) && !comm_r_from_cid(commitment, comm_r))
        return FAIL(why, STATUS_BAD_INPUT,
                    "--comm-r takes a sealed sector's CID (bagboea4b5abc...) or 64 hex digits, "
                    "not '%s'",
                    comm_r);
    status outcome = filecoin_given.sector_size ? filecoin_asked_shape(&asked, kind_word, why)
                                                : filecoin_kind(&asked.kind, kind_word, why);
    if (outcome != STATUS_OK)
        return outcome;
    take_number_from_name(context);
    activity_begin(text_format("reading %s", sealed));
    outcome = vanilla_from_sealed(made, asked.kind,
                                  &(sealed_sector){sealed, cache, comm_r ? commitment : NULL},
                                  context, why);
    if (outcome == STATUS_OK && filecoin_given.sector_size &&
        vanilla_shape(*made)->size != asked.size)
        return FAIL(why, STATUS_BAD_INPUT, "%s is a sector of %s, not %s", sealed,
                    sector_size_names[vanilla_shape(*made)->size], filecoin_given.sector_size);
    return outcome;
}

static void describe(const vanilla *made, const vanilla_context *context) {
    size_t partitions = vanilla_partitions(made);
    const char *source = sealed ? text_format("from sector %" PRIu64, vanilla_sector_id(context))
                                : "from a sparse sector, for tests and benchmarks only";
    complain(text_format("wrote %s: %s, %zu partition%s, %s", output, vanilla_proof_name(made),
                         partitions, partitions == 1 ? "" : "s", source));
}

static int run(const text_list *operands) {
    if (!output)
        return complain("give the file to write: -o FILE");
    output_file file = {output, &vanilla_kind};
    vanilla_context context;
    vanilla *made = NULL;
    char *bytes = NULL;
    reason why;
    status outcome = filecoin_context(&context, &why);
    context.sectors = (size_t)sectors;
    if (outcome == STATUS_OK)
        outcome = outputs_check(&file, 1, &given.inputs, &why);
    if (outcome == STATUS_OK)
        outcome = sealed || cache || comm_r
                      ? from_sealed(&made, operands->items[0], &context, &why)
                      : from_sparse(&made, operands->items[0], &context, &why);
    if (outcome == STATUS_OK) {
        activity_begin(text_format("writing %s", output));
        outcome = vanilla_write(made, FORM_WRAPPED, &bytes, &file.size, &why);
    }
    file.bytes = bytes;
    if (outcome == STATUS_OK)
        outcome = outputs_write(&file, 1, &why);
    activity_end();
    if (outcome == STATUS_OK)
        describe(made, &context);
    free(bytes);
    vanilla_close(made);
    return exit_status_of(outcome, &why);
}

const command filecoin_vanilla_command = {
    .name = "filecoin vanilla",
    .usage = "KIND --sector-size SIZE -o FILE",
    .help = "an input for porep, window-post, winning-post or snap",
    .example = "assay filecoin vanilla porep --sector-size 32GiB -o c1.json\n"
               "assay filecoin vanilla window-post --sealed sealed/s-t01000-1 "
               "--cache cache/s-t01000-1 -o post.json",
    .run = run,
    .operands_min = 1,
    .operands_max = 1,
    .flags = NEEDS_FRESH,
    .options =
        (const option[]){
            SECTOR_SIZE_OPTION,
            {"-o", "FILE", "the file to write; - for stdout", OPTION_TEXT, &output},
            {"--sectors", "N", "in a sparse window-post (one full partition)", OPTION_WHOLE,
             &sectors, 1, POST_SECTORS_MAX},
            {"--sealed", "FILE", "a real sector, for a PoSt", OPTION_INPUT, &sealed},
            {"--cache", "FOLDER", "its p_aux and tree-r-last files", OPTION_INPUT, &cache},
            {"--comm-r", "CID", "its commitment, or that in hex, to check it against", OPTION_TEXT,
             &comm_r},
            CONTEXT_OPTIONS,
            SEED_OPTION,
            STALE_OPTION,
            {0}},
    .list_operands = filecoin_kinds,
};
