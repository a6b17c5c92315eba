// WindowPoSt and WinningPoSt: each sector's challenged leaves are in the replica that it names.
#include "filecoin/circuits/gadgets.h"

void write_post(netlist_writer *writer, const filecoin_shape *shape) {
    for (unsigned sector = 0; sector < shape->sectors; sector++) {
        net_begin_task(writer);
        const net_wire comm_r_last = net_private(writer), comm_c = net_private(writer),
                       comm_r = net_public(writer);
        net_equal(writer, comm_r,
                  node_hash(writer, TREE_POSEIDON, (const net_wire[]){comm_c, comm_r_last}, 2));
        for (unsigned i = 0; i < shape->challenges; i++)
            prove_inclusion(writer, TREE_POSEIDON, shape->node_bits, net_private(writer),
                            comm_r_last);
    }
}
