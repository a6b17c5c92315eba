// Tells a file's form and kind from its contents, and unwraps it.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "filecoin/vanilla/formats/structures.h"

typedef struct {
    vanilla **opened;
    proof_kind kind;
    const char *name;
    const vanilla_context *context;
    reason *why;
} reading;

static status expect_kind(const reading *asked, const char *name, proof_kind found) {
    if (found == PROOF_KINDS)
        return FAIL(asked->why, STATUS_BAD_INPUT, "%s is not a vanilla proof, or is cut short",
                    name);
    if (found != asked->kind)
        return FAIL(asked->why, STATUS_BAD_INPUT, "%s is a vanilla proof for %s, not for %s", name,
                    proof_kind_names[found], proof_kind_names[asked->kind]);
    return STATUS_OK;
}

static status refuse_type(const reading *asked) {
    const reason cause = *asked->why;
    return FAIL(asked->why, STATUS_BAD_INPUT, "%s: %s", asked->name, cause.text);
}

// Leaves the codec at the value of the object's first field of either name, and gives which it is.
static bool find_either(codec *io, unsigned *which, const char *first, const char *second) {
    record fields = {(const char *const[]){first, second, NULL}};
    const bool found = codec_next_field(io, &fields);
    *which = fields.field;
    return found;
}

static status read_phase1(const reading *asked, const char *name, cursor text) {
    const char *wanted = asked->context->registered_proof;
    char named[PROOF_NAME_SIZE] = "";
    unsigned which;
    registered_proof type;
    codec io = codec_reader(true, name, text, asked->why), ahead = io;
    if (find_either(&ahead, &which, "registered_proof", NULL))
        codec_word(&ahead, named, sizeof named);
    if (ahead.outcome != STATUS_OK)
        return ahead.outcome;
    if (registered_proof_find(&type, KIND_POREP, SECTOR_SIZES, named, asked->why) != STATUS_OK)
        return refuse_type(asked);
    if (wanted && strcmp(wanted, named) != 0)
        return FAIL(asked->why, STATUS_BAD_INPUT, "%s is of the proof type %s, not '%s'",
                    asked->name, named, wanted);
    status outcome = vanilla_open(asked->opened, asked->name, &type, type.partitions,
                                  asked->context, asked->why);
    if (outcome != STATUS_OK)
        return outcome;
    code_porep(&io, *asked->opened);
    return codec_finish(&io);
}

// Puts the sector's number in `known`.
static status read_c1(const reading *asked, codec *io, vanilla_context *known) {
    uint64_t sector_id = 0, sector_bytes = 0;
    cursor inner = {0};
    char name[600];
    FOR_FIELDS (io, fields, "Phase1Out", "SectorNum", "SectorSize")
        if (fields.field == 0)
            codec_base64(io, &inner);
        else
            codec_number(io, fields.field == 1 ? &sector_id : &sector_bytes, 8);
    snprintf(name, sizeof name, "Phase1Out of %s", asked->name);
    status outcome = codec_finish(io);
    if (outcome == STATUS_OK)
        outcome = read_phase1(asked, name, inner);
    free((void *)inner.at);
    if (outcome != STATUS_OK)
        return outcome;
    const registered_proof *type = &(*asked->opened)->type;
    if (sector_bytes != (uint64_t)NODE_BYTES << type->shape.node_bits)
        return FAIL(asked->why, STATUS_BAD_INPUT,
                    "%s is damaged: its SectorSize is %" PRIu64 ", but its proof type is %s",
                    asked->name, sector_bytes, type->name);
    if (known->sector_given && known->sector_id != sector_id)
        return FAIL(asked->why, STATUS_INVALID, "%s is of sector %" PRIu64 ", not %" PRIu64,
                    asked->name, sector_id, known->sector_id);
    known->sector_id = sector_id;
    known->sector_given = true;
    return STATUS_OK;
}

static status read_object(const reading *asked, cursor text) {
    vanilla_context known = *asked->context;
    unsigned which;
    codec io = codec_reader(true, asked->name, text, asked->why), ahead = io;
    if (!find_either(&ahead, &which, "Phase1Out", "registered_proof")) {
        ahead = io;
        codec_skip(&ahead);
        return ahead.outcome != STATUS_OK
                   ? ahead.outcome
                   : FAIL(
                         asked->why, STATUS_BAD_INPUT,
                         "%s is not a vanilla proof: it has no field Phase1Out or registered_proof",
                         asked->name);
    }
    status outcome = expect_kind(asked, asked->name, KIND_POREP);
    if (outcome == STATUS_OK)
        outcome = which == 0 ? read_c1(asked, &io, &known) : read_phase1(asked, asked->name, text);
    if (outcome != STATUS_OK)
        return outcome;
    (*asked->opened)->porep.sector_id = vanilla_sector_id(&known);
    return known.miner_given ? porep_check_miner(*asked->opened, &known, asked->why) : STATUS_OK;
}

static status open_for_parts(const reading *asked, sector_size size, size_t count) {
    registered_proof type;
    if (registered_proof_find(&type, asked->kind, size, asked->context->registered_proof,
                              asked->why) != STATUS_OK)
        return refuse_type(asked);
    if (type.partitions && count != type.partitions && count != 1)
        return FAIL(asked->why, STATUS_BAD_INPUT, "%s holds %zu proofs, but %s at %s has %zu",
                    asked->name, count, proof_kind_names[asked->kind], sector_size_names[size],
                    type.partitions);
    return vanilla_open(asked->opened, asked->name, &type, count, asked->context, asked->why);
}

static status read_part(const reading *asked, const char *name, cursor bytes, size_t part,
                        size_t count) {
    codec io = codec_reader(false, name, bytes, asked->why), ahead = io;
    if (expect_kind(asked, name, bincode_kind(bytes)) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const sector_size size = bincode_sector_size(&ahead, asked->kind);
    status outcome = ahead.outcome;
    if (outcome == STATUS_OK && part == 0)
        outcome = open_for_parts(asked, size, count);
    if (outcome != STATUS_OK)
        return outcome;
    if (size != (*asked->opened)->type.shape.size)
        return FAIL(asked->why, STATUS_BAD_INPUT, "%s is of a sector of %s, unlike the first", name,
                    sector_size_names[size]);
    code_part(&io, *asked->opened, part);
    return codec_finish(&io);
}

// The first is named as the whole is.
static status read_item(const reading *asked, cursor bytes, size_t part, size_t count) {
    char name[600];
    snprintf(name, sizeof name, "item %zu of %s", part, asked->name);
    return read_part(asked, part > 0 ? name : asked->name, bytes, part, count);
}

static int compare_sectors(const void *left, const void *right) {
    const post_sector *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

// A verifier takes a PoSt's sectors as a set, in the order of their numbers. SnapDeals' partition
// does not hold its number, but opens only nodes that begin with it.
static status arrange_parts(vanilla *proof, reason *why) {
    const filecoin_shape *shape = &proof->type.shape;
    if (shape->kind == KIND_SNAP) {
        if (proof->parts == 1)
            proof->snap.first = proof->snap.partitions->openings->data.node >>
                                (shape->node_bits - shape->partition_bits);
        return STATUS_OK;
    }
    const post_sector *sectors = proof->post.sectors;
    qsort(proof->post.sectors, proof->parts, sizeof *sectors, compare_sectors);
    for (size_t i = 1; i < proof->parts; i++)
        if (sectors[i].id == sectors[i - 1].id)
            return FAIL(why, STATUS_BAD_INPUT, "%s holds sector %" PRIu64 " twice", proof->name,
                        sectors[i].id);
    return STATUS_OK;
}

static status read_list(const reading *asked, codec io) {
    io.field = "its list of proofs";
    codec ahead = io;
    size_t count = 0;
    for (; codec_more(&ahead, count); count++)
        codec_skip(&ahead);
    if (codec_finish(&ahead) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (count == 0)
        return FAIL(asked->why, STATUS_BAD_INPUT, "%s is an empty list", asked->name);
    for (size_t part = 0; part < count && codec_more(&io, part); part++) {
        cursor bytes = {0};
        codec_base64(&io, &bytes);
        if (io.outcome == STATUS_OK)
            io.outcome = read_item(asked, bytes, part, count);
        else if (io.outcome == STATUS_BAD_INPUT && part == 0)
            reason_set(asked->why, "%s is not a vanilla proof: it is not a list of base64 strings",
                       asked->name);
        free((void *)bytes.at);
        if (io.outcome != STATUS_OK)
            break;
    }
    return io.outcome;
}

// Bincode comes first, since a sector's number may begin with any byte.
static status read_any(const reading *asked, cursor file) {
    codec text = codec_reader(true, asked->name, file, asked->why);
    const int first = codec_peek(&text);
    status outcome;
    if (bincode_kind(file) != PROOF_KINDS)
        outcome = read_part(asked, asked->name, file, 0, 1);
    else if (first == '{')
        return read_object(asked, file);
    else if (first == '[')
        outcome = read_list(asked, text);
    else if (file_recognise(file))
        return FAIL(asked->why, STATUS_BAD_INPUT, "%s should be a vanilla proof, but it is %s",
                    asked->name, file_recognise(file));
    else
        return FAIL(
            asked->why, STATUS_BAD_INPUT,
            "%s is cut short or not a vanilla proof: it is neither JSON in UTF-8 nor bincode",
            asked->name);
    return outcome == STATUS_OK ? arrange_parts(*asked->opened, asked->why) : outcome;
}

status vanilla_parse(vanilla **opened, proof_kind kind, const char *name, const void *bytes,
                     size_t size, const vanilla_context *context, reason *why) {
    *opened = NULL;
    return vanilla_keep_if(
        read_any(&(reading){opened, kind, name, context, why}, (cursor){bytes, size}), opened);
}

status vanilla_parse_parts(vanilla **opened, proof_kind kind, const char *name,
                           const vanilla_part *parts, size_t count, const vanilla_context *context,
                           reason *why) {
    const reading asked = {opened, kind, name, context, why};
    status outcome = STATUS_OK;
    CHECK(count > 0);
    *opened = NULL;
    for (size_t i = 0; i < count && outcome == STATUS_OK; i++)
        outcome = read_item(&asked, (cursor){parts[i].bytes, parts[i].size}, i, count);
    return vanilla_keep_if(outcome == STATUS_OK ? arrange_parts(*opened, why) : outcome, opened);
}

status vanilla_read(vanilla **opened, proof_kind kind, const char *path,
                    const vanilla_context *context, reason *why) {
    cursor file;
    *opened = NULL;
    if (file_map(&file, path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    status outcome = vanilla_parse(opened, kind, path, file.at, file.left, context, why);
    file_unmap(file);
    return outcome;
}

bool vanilla_file_is_wrapped(const char *path) {
    cursor file = {0}, first = {0};
    reason ignored;
    unsigned which;
    if (file_map(&file, path, &ignored) != STATUS_OK)
        return false;
    codec io = codec_reader(true, path, file, &ignored);
    const bool is_list = codec_peek(&io) == '[';
    if (is_list && codec_more(&io, 0))
        codec_base64(&io, &first);
    const bool wrapped =
        is_list ? bincode_kind(first) != PROOF_KINDS : find_either(&io, &which, "Phase1Out", NULL);
    free((void *)first.at);
    file_unmap(file);
    return wrapped;
}
