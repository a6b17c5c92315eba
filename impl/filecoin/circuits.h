// Filecoin's circuits, with the variables and rows of filecoin-proofs 19, in its order.
//
// A partition's values are the constant 1, the inputs, and then the private values, all in
// Montgomery form. A path is its siblings from the leaf's level up, and from left to right.
//
// PoRep
//   inputs   replica_id, comm_d, comm_r; for each challenge its node, the 6 base parents, the 8
//            expander parents, and its node three more times
//   private  comm_r_last, comm_c; for each challenge the data leaf and its path, each parent's
//            column of labels and that column's path, the replica's path, the node's column's path
// WindowPoSt and WinningPoSt
//   inputs   for each sector comm_r, and each challenged node
//   private  for each sector comm_r_last, comm_c, and each challenge's leaf and path
// SnapDeals
//   inputs   the partition's number, with one bit set above it for the choice of high bits;
//            comm_r_old, comm_d_new, comm_r_new
//   private  comm_c, the old and the new replica's roots, the apex leaves, the path above the apex;
//            for each challenge the old replica's leaf, the data leaf, the old and the new
//            replica's paths, and the data leaf's path below the apex
#pragma once

#include "circuit/netlist/netlist.h"
#include "filecoin/shape.h"

// Close it with netlist_close.
status filecoin_netlist(netlist **made, const filecoin_shape *shape, reason *why);
