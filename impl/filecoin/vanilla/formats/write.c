#include <stdlib.h>

#include "filecoin/vanilla/formats/structures.h"

static codec write_bare(vanilla *input, size_t part, reason *why) {
    codec io = codec_writer(input->type.shape.kind == KIND_POREP, why);
    if (io.json)
        code_porep(&io, input);
    else
        code_part(&io, input, part);
    return io;
}

static void write_in_base64(codec *io, vanilla *input, size_t part) {
    const codec bare = write_bare(input, part, io->why);
    io->outcome = bare.outcome;
    codec_base64(io, &(cursor){bare.written, bare.size});
    free(bare.written);
}

static codec write_wrapped(vanilla *input, reason *why) {
    codec io = codec_writer(true, why);
    uint64_t sector_bytes = (uint64_t)NODE_BYTES << input->type.shape.node_bits;
    if (input->type.shape.kind != KIND_POREP) {
        for (size_t part = 0; codec_item(&io, part, input->parts); part++)
            write_in_base64(&io, input, part);
        return io;
    }
    FOR_FIELDS (&io, fields, "SectorNum", "Phase1Out", "SectorSize")
        if (fields.field == 1)
            write_in_base64(&io, input, 0);
        else
            codec_number(&io, fields.field == 0 ? &input->porep.sector_id : &sector_bytes, 8);
    return io;
}

static status hand_over(codec io, char **bytes, size_t *size) {
    *bytes = io.outcome == STATUS_OK ? (char *)io.written : NULL;
    *size = io.size;
    if (io.outcome != STATUS_OK)
        free(io.written);
    return io.outcome;
}

status vanilla_write_part(vanilla *input, size_t part, char **bytes, size_t *size, reason *why) {
    return hand_over(write_bare(input, part, why), bytes, size);
}

status vanilla_write(vanilla *input, vanilla_form form, char **bytes, size_t *size, reason *why) {
    return form == FORM_BARE ? vanilla_write_part(input, 0, bytes, size, why)
                             : hand_over(write_wrapped(input, why), bytes, size);
}
