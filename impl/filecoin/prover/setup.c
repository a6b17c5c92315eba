#include "filecoin/prover/setup.h"

#include "curves/curves.h"

status filecoin_setup_check(const keyed_circuit *own, const filecoin_shape *shape,
                            const proving_device *device, reason *why) {
    key_size size;
    reason purpose;
    status outcome = system_size_of_netlist(&size, &bls12_381_cpu, own->net, why);
    if (outcome != STATUS_OK)
        return outcome;
    reason_set(&purpose, "making the key for %s at %s", proof_kind_names[shape->kind],
               sector_size_names[shape->size]);
    return memory_check(matrices_bytes(&size.rows) +
                            bellman_setup_bytes(&size, device->gpu != NULL),
                        purpose.text, why);
}

status filecoin_setup(const byte_sink *sink, const keyed_circuit *own, const filecoin_shape *shape,
                      uint64_t seed, const proving_device *device, reason *why) {
    const trapdoor secret = bellman_trapdoor(filecoin_field(), seed, key_label(shape));
    constraint_system system = {0};
    status outcome = system_of_netlist(&system, &bls12_381_cpu, own->net, why);
    if (outcome == STATUS_OK)
        outcome = bellman_setup(sink, &system, &secret,
                                proving_device_stages(device, &bls12_381_cpu)->device, why);
    matrices_close(&system.rows);
    return outcome;
}

bool filecoin_setup_made(const char *path) {
    cursor file;
    reason ignored;
    const bool ours =
        file_map(&file, path, &ignored) == STATUS_OK &&
        file.left >= bls12_381_cpu.groups[GROUP_G1].point_bytes &&
        bellman_label(&(bellman_file){.head = file.at, .size = {&bls12_381_cpu}}) != NO_LABEL;
    file_unmap(file);
    return ours;
}
