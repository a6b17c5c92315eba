// Vanilla proofs: the inputs of Filecoin's provers, in upstream's formats.
#pragma once

#include "base/status.h"
#include "filecoin/shape.h"

typedef struct vanilla vanilla;

// What the files do not hold.
typedef struct {
    uint64_t miner_id;
    bool miner_given; // a PoRep file needs no miner, but is checked against one that is given
    uint8_t randomness[32];
    const char *registered_proof; // upstream's name, or NULL for the network's current type
    uint64_t sector_id;           // of the first sector that is made, or of a PoRep's inner JSON
    bool sector_given;
    size_t sectors;   // of a WindowPoSt that is made, or 0 for one full partition
    size_t partition; // of a WindowPoSt whose earlier partitions' sectors are left out
} vanilla_context;

enum { DEFAULT_MINER_ID = 1000, DEFAULT_SECTOR_ID = 1 };

static inline uint64_t vanilla_sector_id(const vanilla_context *context) {
    return context->sector_given ? context->sector_id : DEFAULT_SECTOR_ID;
}

// Gives STATUS_BAD_INPUT unless the file is a whole vanilla proof of this kind, and STATUS_INVALID
// if it is a PoRep of another miner than the one given. After any failure `*opened` is NULL.
status vanilla_read(vanilla **opened, proof_kind kind, const char *path,
                    const vanilla_context *context, reason *why);
// The same for a file's bytes, which it does not keep. `name` is for messages.
status vanilla_parse(vanilla **opened, proof_kind kind, const char *name, const void *bytes,
                     size_t size, const vanilla_context *context, reason *why);

typedef struct {
    const void *bytes;
    size_t size;
} vanilla_part;

// The same for one or more bincode proofs, which a PoRep does not have.
status vanilla_parse_parts(vanilla **opened, proof_kind kind, const char *name,
                           const vanilla_part *parts, size_t count, const vanilla_context *context,
                           reason *why);
// Makes one from a sparse sector, which serves only for tests and benchmarks.
status vanilla_make(vanilla **made, const filecoin_shape *shape, const vanilla_context *context,
                    uint64_t seed, reason *why);

typedef struct {
    const char *sealed, *cache; // the replica's file, and the folder of p_aux and tree-r-last
    const uint8_t *comm_r;      // NODE_BYTES to check them against, or NULL
} sealed_sector;

// Makes a PoSt's from a real sector, and checks it.
status vanilla_from_sealed(vanilla **made, proof_kind kind, const sealed_sector *sector,
                           const vanilla_context *context, reason *why);
// NULL is ignored.
void vanilla_close(vanilla *input);

const filecoin_shape *vanilla_shape(const vanilla *input);
size_t vanilla_partitions(const vanilla *input);
// Upstream's name of its registered proof.
const char *vanilla_proof_name(const vanilla *input);
// A PoSt's sectors, or else the partitions.
size_t vanilla_part_count(const vanilla *input);
uint64_t vanilla_porep_sector(const vanilla *input);
bool vanilla_porep_is_of(const vanilla *input, uint64_t miner_id);

enum { COMM_R_OLD, COMM_D_NEW, COMM_R_NEW, SNAP_COMMITMENTS };
void vanilla_snap_commitments(const vanilla *input, uint8_t bytes[SNAP_COMMITMENTS][NODE_BYTES]);

// Checks every path, label and commitment. STATUS_INVALID names the partition and the challenge.
status vanilla_check(const vanilla *input, reason *why);

// Writes filecoin_value_count values, as circuits.h orders them. The inputs come from the
// commitments and the challenges that they lead to, as a verifier derives them, never from a path.
void vanilla_values(const vanilla *input, size_t partition, scalar *values);

typedef enum {
    FORM_WRAPPED, // c1.json, or a JSON array of bincode proofs in base64
    FORM_BARE,    // c1.json's inner JSON, or the first bincode proof
} vanilla_form;

// The bytes are for `free`.
status vanilla_write(vanilla *input, vanilla_form form, char **bytes, size_t *size, reason *why);
// The same for one bincode proof.
status vanilla_write_part(vanilla *input, size_t part, char **bytes, size_t *size, reason *why);
// Whether the file begins as one of FORM_WRAPPED does.
bool vanilla_file_is_wrapped(const char *path);
