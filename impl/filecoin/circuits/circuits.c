#include "filecoin/circuits.h"

#include "filecoin/circuits/gadgets.h"

status filecoin_netlist(netlist **made, const filecoin_shape *shape, reason *why) {
    static void (*const writers[PROOF_KINDS])(netlist_writer *, const filecoin_shape *) = {
        [KIND_POREP] = write_porep,
        [KIND_WINDOW_POST] = write_post,
        [KIND_WINNING_POST] = write_post,
        [KIND_SNAP] = write_snap,
    };
    netlist_writer writer;
    net_begin(&writer, filecoin_field(), filecoin_input_count(shape), &system_allocator);
    writers[shape->kind](&writer, shape);
    CHECK(writer.made.size.values == filecoin_value_count(shape));
    return net_end(&writer, made, why);
}
