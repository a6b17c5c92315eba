// What upstream's Filecoin code gives, for the tests and the fuzz target `answers`.
#pragma once

#include "filecoin/vanilla/protocol/registry.h"

// The lowest and highest limbs of what neptune 11 gives for 0, 1, 2 and so on.
static const struct {
    unsigned arity;
    size_t rows;
    uint64_t low, high;
} known_poseidons[] = {{2, 311, 0x2e203c369a02e7ff, 0x396508d75e76a56b},
                       {4, 377, 0x019814ff6662075d, 0x58a54b10a9e5848a},
                       {8, 505, 0x2a9934f56d38a5e6, 0x2394611da3a5de55},
                       {11, 598, 0xcee3bbc32b693163, 0x0c0fc1b2e5227f28}};

// Each is the last challenge of a file that upstream's vanilla verifier has accepted.
static const struct {
    const char *type, *replica_id, *comm_r, *seed;
    uint32_t index, node, parents[PARENTS];
} known_challenges[] = {
    {"StackedDrg32GiBV1",
     "831e1a77fe7bf00626fcc53d3f48a54280469ea07afb703be6a558969ef28e1e",
     "db2c7a1f6a0dcd58549473223f7040c9ee61def4027ad5f24195bd69a97a9969",
     "a7a0c884a76d2a625927ea86432f065ae7f1af168732b771839d4de552537c36",
     179,
     970686338,
     {970592765, 970440499, 970141938, 970684785, 917395877, 970686337, 323161598, 468575974,
      535559234, 495018585, 197275715, 470080405, 455982625, 12001990}},
    {"StackedDrg32GiBV1_1",
     "1e2a2e32fba4167bcc60b86e3dddc1d0f960fad8a44ac4cb2899de9cbcf33237",
     "1240a7a5bf8f268b4163677fd442e2b6f835d5783f96bfc7d8f97f274186320a",
     "a7a0c884a76d2a625927ea86432f065ae7f1af168732b771839d4de552537c36",
     179,
     746251331,
     {746251330, 734822676, 745029219, 746251330, 745829574, 746251330, 606950219, 1035108201,
      285120798, 458124474, 1048920398, 952966287, 331985788, 347115534}},
    {"StackedDrg64GiBV1_1",
     "553c0fa419a5c753dc52e239f2e3c6c6352f96d78c919fe28b0d36f337523b3a",
     "25e754585853371794c9fb8587f6cc3a74bf48d657452cbe9e720b8b508c5e40",
     "a7a0c884a76d2a625927ea86432f065ae7f1af168732b771839d4de552537c36",
     179,
     1530062252,
     {1530062251, 1529246014, 1527019755, 1530059099, 1530042761, 1530051446, 1445224078, 877268761,
      861723010, 1287367428, 1145555024, 271945136, 658020003, 868715127}},
    {"StackedDrg8MiBV1_1_Feat_SyntheticPoRep",
     "f0c4ff83cba3d8fb0b422ad19400ad3567c43ac960c92482a689a31538aea73b",
     "7c47e4558c3d896e416bddcb322bc0ee377267780c88b22692605d2154e53663",
     "a7a0c884a76d2a625927ea86432f065ae7f1af168732b771839d4de552537c36",
     1,
     17804,
     {17803, 12642, 14847, 16268, 17603, 17537, 175623, 69151, 111944, 197613, 41467, 85811, 83390,
      93310}},
    {"StackedDrg2KiBV1_2_Feat_NonInteractivePoRep",
     "ab6db6aedace6465d8a686d16bfafa6855d57a2a74045de2d7c5bab3933d6020",
     "eba6a1fe95b12fa18ea19c59d8c38d41f6868cf1d742af83a4dfb84e6e1eff24",
     "a7a0c884a76d2a625927ea86432f065ae7f1af168732b771839d4de552537c36",
     25,
     24,
     {23, 21, 22, 23, 20, 18, 33, 23, 18, 20, 33, 27, 37, 37}},
};

// The nodes that upstream opens in sector 1 of 32 GiB, for randomness of zeros.
static const uint32_t known_post_nodes[] = {707914199,  439148358, 967788220,  548708700,
                                            1061661429, 6202012,   1055504637, 389535735,
                                            1000069704, 600088878};

// Upstream's vanilla verifier has accepted the files that have these digests. They are of sparse
// sectors of miner 1000, from the seed 42.
static const struct {
    proof_kind kind;
    sector_size size;
    const char *type;
    uint64_t digest;
} known_files[] = {
    {KIND_POREP, SECTOR_2KIB, NULL, 0xcc11f5f1e69c8b40},
    {KIND_POREP, SECTOR_8MIB, NULL, 0x15795c8fdd95d2e4},
    {KIND_POREP, SECTOR_2KIB, "StackedDrg2KiBV1_1_Feat_SyntheticPoRep", 0xba13d8a7be26774e},
    {KIND_POREP, SECTOR_2KIB, "StackedDrg2KiBV1_2_Feat_NonInteractivePoRep", 0x463a52bd1ce581d4},
    {KIND_WINDOW_POST, SECTOR_2KIB, NULL, 0xf41e85c38c2715d4},
    {KIND_WINDOW_POST, SECTOR_8MIB, NULL, 0x182463a11923bd2a},
    {KIND_WINNING_POST, SECTOR_32GIB, NULL, 0x74c02d8e5097dda8},
    {KIND_WINNING_POST, SECTOR_64GIB, NULL, 0x1daac0a3af8f5393},
    {KIND_SNAP, SECTOR_2KIB, NULL, 0x61b7978e0de64fef},
    {KIND_SNAP, SECTOR_8MIB, NULL, 0x7506c058af6ca76c},
};

// As filecoin-proofs 19.1 gives them, without the rows that a key adds for the inputs.
static const struct {
    proof_kind kind;
    sector_size size;
    size_t inputs, variables, rows;
} known_circuits[] = {
    {KIND_POREP, SECTOR_32GIB, 328, 130170221, 130278541},
    {KIND_WINDOW_POST, SECTOR_32GIB, 25840, 126928216, 125279217},
    {KIND_WINDOW_POST, SECTOR_64GIB, 25301, 131525501, 129887900},
    {KIND_WINNING_POST, SECTOR_32GIB, 133, 375343, 370590},
    {KIND_SNAP, SECTOR_32GIB, 5, 80978493, 81049499},
};

// How the hashes in the names of the network's keys begin.
static const char *const known_key_hashes[PROOF_KINDS][SECTOR_SIZES] = {
    [KIND_POREP] = {"032d3138", "ecd68364", "6babf46c", "82a357d2", "96f1b4a0"},
    [KIND_WINDOW_POST] = {"0170db1f", "5294475d", "0cfb4f17", "0377ded6", "2627e400"},
    [KIND_WINNING_POST] = {"3ea05428", "50c7368d", "7d739b8c", "559e581f", "b6209862"},
    [KIND_SNAP] = {"fb9e095b", "92180959", "61fa69f3", "3b7f44a9", "102e1444"},
};
