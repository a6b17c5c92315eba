#include "service/workers/input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "filecoin/prover/key_files.h"
#include "filecoin/vanilla/protocol/registry.h"
#include "filecoin/vanilla/vanilla.h"

// The file is this, and then each proof after its size. It is hashed, so it has no padding.
typedef struct {
    uint64_t kind, registered_proof, sector_number, miner_id, partition_index, proofs;
    uint8_t randomness[NODE_BYTES], commitments[SNAP_COMMITMENTS][NODE_BYTES];
} header;

static const char *const commitment_names[SNAP_COMMITMENTS] = {
    [COMM_R_OLD] = "comm_r_old", [COMM_D_NEW] = "comm_d_new", [COMM_R_NEW] = "comm_r_new"};

static size_t values_bytes(const filecoin_shape *shape) {
    return filecoin_value_count(shape) * sizeof(scalar);
}

static status copy_node(uint8_t *to, ProtobufCBinaryData from, const char *name, reason *why) {
    if (from.len != NODE_BYTES)
        return FAIL(why, STATUS_BAD_INPUT, "%s must have %d bytes, and has %zu", name, NODE_BYTES,
                    from.len);
    memcpy(to, from.data, NODE_BYTES);
    return STATUS_OK;
}

// cuzk's own client sends one sector size and proof type whatever its c1.json is, so the file's
// are the ones that count.
static status describe_porep(header *head, const proof_request *request, reason *why) {
    if (request->vanilla_proof.len == 0)
        return FAIL(why, STATUS_BAD_INPUT, "a PoRep needs its c1.json in vanilla_proof");
    head->proofs = 1;
    head->sector_number = request->sector_number;
    head->miner_id = request->miner_id;
    return STATUS_OK;
}

static status describe_list(header *head, size_t *converted_bytes, const proof_request *request,
                            reason *why) {
    const proof_kind kind = (proof_kind)head->kind;
    registered_proof type;
    if (!registered_proof_numbered(&type, kind, request->registered_proof))
        return FAIL(why, STATUS_BAD_INPUT, "registered_proof %" PRIu64 " is not a type of %s (%s)",
                    request->registered_proof, proof_kind_names[kind],
                    kind == KIND_WINDOW_POST ? "5 to 14" : "0 to 4");
    const size_t count = request->n_vanilla_proofs,
                 most = type.partitions ? type.partitions : type.shape.sectors,
                 least = type.partitions ? most : 1;
    if (count < least || count > most)
        return FAIL(why, STATUS_BAD_INPUT, "a request for %s takes %s%zu vanilla_proofs, not %zu",
                    type.name, least < most ? "1 to " : "", most, count);
    head->proofs = count;
    head->registered_proof = request->registered_proof;
    head->partition_index = kind == KIND_WINDOW_POST ? request->partition_index : 0;
    *converted_bytes = max_size(type.partitions, 1) * values_bytes(&type.shape);
    if (kind != KIND_SNAP)
        return copy_node(head->randomness, request->randomness, "randomness", why);
    const ProtobufCBinaryData given[] = {[COMM_R_OLD] = request->comm_r_old,
                                         [COMM_D_NEW] = request->comm_d_new,
                                         [COMM_R_NEW] = request->comm_r_new};
    status outcome = STATUS_OK;
    for (size_t i = 0; i < SNAP_COMMITMENTS && outcome == STATUS_OK; i++)
        outcome = copy_node(head->commitments[i], given[i], commitment_names[i], why);
    return outcome;
}

static bool write_all(int file, const void *bytes, size_t size) {
    for (ssize_t wrote; size > 0; size -= (size_t)wrote, bytes = (const char *)bytes + wrote)
        if ((wrote = write(file, bytes, size)) <= 0)
            return false;
    return true;
}

static status refuse_storage(reason *why) {
    return FAIL(why, STATUS_NO_MEMORY, "the daemon cannot store the input: %s", strerror(errno));
}

static bool append(job_input *packed, SHA256_CTX *hasher, const void *bytes, size_t size) {
    SHA256_Update(hasher, bytes, size);
    packed->bytes += size;
    return write_all(packed->file, bytes, size);
}

status input_pack(job_input *packed, const proof_request *request, reason *why) {
    *packed = (job_input){.file = -1};
    while (packed->kind < PROOF_KINDS && kinds[packed->kind].number != request->proof_kind)
        packed->kind++;
    if (packed->kind == PROOF_KINDS)
        return FAIL(why, STATUS_BAD_INPUT, "proof_kind must be 1 to 4, and is %d",
                    (int)request->proof_kind);
    const bool is_porep = packed->kind == KIND_POREP;
    header head = {packed->kind};
    size_t converted_bytes = 0; // a PoRep's values are far smaller than their JSON
    if ((is_porep ? describe_porep(&head, request, why)
                  : describe_list(&head, &converted_bytes, request, why)) != STATUS_OK)
        return STATUS_BAD_INPUT;

    const ProtobufCBinaryData *proofs =
        is_porep ? &request->vanilla_proof : request->vanilla_proofs;
    SHA256_CTX hasher;
    SHA256_Init(&hasher);
    packed->file = memfd_create("input", MFD_CLOEXEC);
    bool stored = packed->file >= 0 && append(packed, &hasher, &head, sizeof head);
    for (size_t i = 0; i < head.proofs && stored; i++)
        stored = append(packed, &hasher, &(uint64_t){proofs[i].len}, sizeof(uint64_t)) &&
                 append(packed, &hasher, proofs[i].data, proofs[i].len);
    SHA256_Final(packed->fingerprint, &hasher);
    packed->bytes = max_size(packed->bytes, converted_bytes);
    if (stored)
        return STATUS_OK;
    refuse_storage(why);
    input_close(packed);
    return STATUS_NO_MEMORY;
}

void input_close(job_input *packed) {
    if (packed->file >= 0)
        close(packed->file);
    packed->file = -1;
}

static status check_commitments(const vanilla *input, const header *head, reason *why) {
    uint8_t found[SNAP_COMMITMENTS][NODE_BYTES];
    vanilla_snap_commitments(input, found);
    for (size_t i = 0; i < SNAP_COMMITMENTS; i++)
        if (memcmp(found[i], head->commitments[i], NODE_BYTES) != 0)
            return FAIL(why, STATUS_INVALID, "%s is not what the paths in vanilla_proofs lead to",
                        commitment_names[i]);
    return STATUS_OK;
}

static status parse_proofs(vanilla **input, const header *head, const vanilla_part *proofs,
                           reason *why) {
    const proof_kind kind = (proof_kind)head->kind;
    // No miner has the number 0, but a sector may.
    vanilla_context context = {.miner_id = head->miner_id,
                               .miner_given = head->miner_id != 0,
                               .sector_id = head->sector_number,
                               .sector_given = head->miner_id != 0 || head->sector_number != 0,
                               .partition = head->partition_index};
    if (kind == KIND_POREP)
        return vanilla_parse(input, kind, "vanilla_proof", proofs->bytes, proofs->size, &context,
                             why);
    registered_proof type;
    CHECK(registered_proof_numbered(&type, kind, head->registered_proof));
    context.registered_proof = type.name;
    memcpy(context.randomness, head->randomness, NODE_BYTES);
    const status outcome =
        vanilla_parse_parts(input, kind, "vanilla_proofs", proofs, head->proofs, &context, why);
    return outcome == STATUS_OK && kind == KIND_SNAP ? check_commitments(*input, head, why)
                                                     : outcome;
}

static status parse(vanilla **input, cursor bytes, reason *why) {
    const header *head = (const header *)cursor_take(&bytes, sizeof *head);
    vanilla_part *proofs;
    CHECK(head);
    if (memory_allocate((void **)&proofs, head->proofs * sizeof *proofs, "the input", why) !=
        STATUS_OK)
        return STATUS_NO_MEMORY;
    for (size_t i = 0; i < head->proofs; i++) {
        proofs[i].size = cursor_u64(&bytes);
        proofs[i].bytes = cursor_take(&bytes, proofs[i].size);
    }
    const status outcome = parse_proofs(input, head, proofs, why);
    free(proofs);
    return outcome;
}

static status write_values(int file, const vanilla *input, reason *why) {
    const size_t bytes = values_bytes(vanilla_shape(input));
    scalar *values;
    if (memory_allocate((void **)&values, bytes, "a partition's values", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    bool stored = ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0;
    for (size_t partition = 0; partition < vanilla_partitions(input) && stored; partition++) {
        vanilla_values(input, partition, values);
        stored = write_all(file, values, bytes);
    }
    const status outcome = stored ? STATUS_OK : refuse_storage(why);
    free(values);
    return outcome;
}

status input_convert(input_summary *found, int file, reason *why) {
    struct stat facts;
    CHECK(fstat(file, &facts) == 0);
    const size_t size = (size_t)facts.st_size;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0);
    if (bytes == MAP_FAILED)
        return refuse_storage(why);
    vanilla *input = NULL;
    status outcome = parse(&input, (cursor){bytes, size}, why);
    munmap(bytes, size);
    if (outcome == STATUS_OK)
        outcome = vanilla_check(input, why);
    if (outcome == STATUS_OK) {
        *found = (input_summary){key_label(vanilla_shape(input)), vanilla_partitions(input)};
        CHECK(found->partitions <= PARTITIONS_MAX);
        outcome = write_values(file, input, why);
    }
    vanilla_close(input);
    return outcome;
}

status input_values(scalar **values, int file, const filecoin_shape *shape, size_t partition,
                    reason *why) {
    const size_t bytes = values_bytes(shape);
    if (memory_allocate((void **)values, bytes, "a partition's values", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    CHECK(pread(file, *values, bytes, (off_t)(partition * bytes)) == (ssize_t)bytes);
    return STATUS_OK;
}
