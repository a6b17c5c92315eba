#include "filecoin/prover/key_files.h"

#include <errno.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <sys/stat.h>

#include "curves/curves.h"

enum { SHAPES = PROOF_KINDS * SECTOR_SIZES, TEXT_MAX = 512 };

static filecoin_shape shape_labelled(int label) {
    return filecoin_shape_of((proof_kind)(label / SECTOR_SIZES),
                             (sector_size)(label % SECTOR_SIZES));
}

// Upstream describes a circuit in `identifier`, whose hash ends the name.
static void describe_circuit(char *prefix, char *identifier, const filecoin_shape *shape) {
    static const char *const arities[SECTOR_SIZES] = {"8-0-0", "8-0-0", "8-0-0", "8-8-0", "8-8-2"};
    const size_t nodes = (size_t)1 << shape->node_bits;
    char tree[64];
    snprintf(tree, sizeof tree, "merkletree-poseidon_hasher-%s", arities[shape->size]);
    if (shape->kind == KIND_POREP) {
        snprintf(prefix, TEXT_MAX, "stacked-proof-of-replication-%s-sha256_hasher", tree);
        snprintf(identifier, TEXT_MAX,
                 "layered_drgporep::PublicParams{ graph: stacked_graph::StackedGraph{"
                 "expansion_degree: %d base_graph: drgraph::BucketGraph{size: %zu; degree: %d; "
                 "hasher: poseidon_hasher} }, challenges: LayerChallenges { layers: %u, "
                 "max_count: %u }, tree: %s }",
                 EXPANDER_PARENTS, nodes, BASE_PARENTS, shape->layers, shape->challenges, tree);
    } else if (shape->kind == KIND_SNAP) {
        snprintf(prefix, TEXT_MAX, "empty-sector-update-%s", tree);
        snprintf(identifier, TEXT_MAX, "empty_sector_update::PublicParams{ sector_nodes: %zu }",
                 nodes);
    } else {
        snprintf(prefix, TEXT_MAX, "proof-of-spacetime-fallback-%s", tree);
        snprintf(identifier, TEXT_MAX,
                 "FallbackPoSt::PublicParams{sector_size: %zu, challenge_count: %u, "
                 "sector_count: %u}",
                 nodes * NODE_BYTES, shape->challenges, shape->sectors);
    }
}

status key_path_of(key_path *path, const char *folder, const filecoin_shape *shape,
                   key_file_kind kind, reason *why) {
    char prefix[TEXT_MAX], identifier[TEXT_MAX], digits[2 * SHA256_DIGEST_LENGTH + 1];
    uint8_t hash[SHA256_DIGEST_LENGTH];
    SHA256_CTX hasher;
    describe_circuit(prefix, identifier, shape);
    SHA256_Init(&hasher);
    SHA256_Update(&hasher, identifier, strlen(identifier));
    SHA256_Final(hash, &hasher);
    for (size_t i = 0; i < sizeof hash; i++)
        snprintf(digits + 2 * i, 3, "%02x", hash[i]);
    if (!folder[0])
        return FAIL(why, STATUS_BAD_INPUT, "the name of the keys' folder is empty");
    const int length = snprintf(path->text, sizeof path->text, "%s%sv28-%s-%s.%s", folder,
                                folder[strlen(folder) - 1] == '/' ? "" : "/", prefix, digits,
                                kind == KEY_PARAMS ? "params" : "vk");
    return (size_t)length < sizeof path->text
               ? STATUS_OK
               : FAIL(why, STATUS_BAD_INPUT, "the name of the keys' folder is too long");
}

// Adds "KIND at SIZE" to a list of TEXT_MAX bytes.
static void list_shape(char *list, const char *separator, const filecoin_shape *shape) {
    const size_t used = strlen(list);
    snprintf(list + used, TEXT_MAX - used, "%s%s at %s", used ? separator : "",
             proof_kind_names[shape->kind], sector_size_names[shape->size]);
}

static status refuse_missing(const mapped_key *key, const char *folder,
                             const filecoin_shape *wanted, key_file_kind kind, reason *why) {
    char found[TEXT_MAX] = "";
    struct stat facts;
    key_path other;
    for (int label = 0; label < SHAPES; label++) {
        const filecoin_shape shape = shape_labelled(label);
        if (key_path_of(&other, folder, &shape, kind, why) == STATUS_OK &&
            stat(other.text, &facts) == 0)
            list_shape(found, ", ", &shape);
    }
    return FAIL(why, STATUS_BAD_INPUT, "%s at %s needs %s, which is missing; %s%s",
                proof_kind_names[wanted->kind], sector_size_names[wanted->size], key->path.text,
                stat(folder, &facts) != 0 ? "so is the folder"
                : found[0]                ? "the folder has such files only for "
                                          : "the folder has no such file for any circuit",
                found);
}

// A .vk tells only the number of inputs, which several sizes may share.
static bool may_be_for(const key_size *size, const filecoin_shape *shape) {
    netlist *net = NULL;
    reason ignored;
    const bool may =
        size->inputs == filecoin_input_count(shape) &&
        (size->variables == 0 || (filecoin_netlist(&net, shape, &ignored) == STATUS_OK &&
                                  netlist_size_of(net)->variables == size->variables));
    netlist_close(net);
    return may;
}

status mapped_key_refuse(const mapped_key *key, const filecoin_shape *wanted, reason *why) {
    const key_size *size = &key->file.size;
    const int marked = bellman_label(&key->file);
    char found[TEXT_MAX] = "";
    for (int label = 0; label < SHAPES; label++) {
        const filecoin_shape shape = shape_labelled(label);
        if (label != key_label(wanted) &&
            (marked == NO_LABEL ? may_be_for(size, &shape) : marked == label))
            list_shape(found, " or ", &shape);
    }
    if (!found[0])
        snprintf(found, sizeof found, "another circuit, with %zu inputs", size->inputs);
    return FAIL(why, STATUS_BAD_INPUT, "%s should be the key for %s at %s, but it is one for %s",
                key->path.text, proof_kind_names[wanted->kind], sector_size_names[wanted->size],
                found);
}

status mapped_key_open(mapped_key *key, const char *folder, const filecoin_shape *shape,
                       key_file_kind kind, reason *why) {
    const char *path = key->path.text;
    struct stat facts = {0};
    key->bytes = (cursor){0};
    if (key_path_of(&key->path, folder, shape, kind, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (stat(path, &facts) != 0 && errno == ENOENT)
        return refuse_missing(key, folder, shape, kind, why);
    if (file_map(&key->bytes, path, why) != STATUS_OK)
        return memory_refusing_limit() &&
                       memory_check((size_t)facts.st_size, path, why) != STATUS_OK
                   ? STATUS_NO_MEMORY
                   : STATUS_BAD_INPUT;
    if ((kind == KEY_PARAMS ? bellman_open_params : bellman_open_vk)(
            &key->file, path, key->bytes, &bls12_381_cpu, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const int label = bellman_label(&key->file);
    return key->file.size.inputs == filecoin_input_count(shape) &&
                   (label == NO_LABEL || label == key_label(shape))
               ? STATUS_OK
               : mapped_key_refuse(key, shape, why);
}

status keyed_circuit_open(keyed_circuit *made, const filecoin_shape *shape, reason *why) {
    *made = (keyed_circuit){0};
    status outcome = filecoin_netlist(&made->net, shape, why);
    if (outcome != STATUS_OK)
        return outcome;
    const netlist_size *size = netlist_size_of(made->net);
    const size_t words = divide_up(size->variables, 64);
    made->counts = (bellman_circuit){&bls12_381_cpu, size->variables, size->inputs, size->rows};
    memory_take(&made->memory, SIDE_C * words, sizeof(uint64_t));
    if (memory_open(&made->memory, "the circuit", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    uint64_t *density = memory_take(&made->memory, SIDE_C * words, sizeof(uint64_t));
    for (row_side side = SIDE_A; side < SIDE_C; side++, density += words) {
        netlist_density(made->net, side, density);
        made->counts.density[side] = density;
    }
    made->size = bellman_size_of(&made->counts);
    return STATUS_OK;
}

void keyed_circuit_close(keyed_circuit *made) {
    memory_close(made->memory);
    netlist_close(made->net);
}
