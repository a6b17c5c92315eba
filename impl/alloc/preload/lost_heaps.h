// A thread whose first call is in the last round of its destructors ends without running ours. Its
// heap is found by a later thread, which asks the kernel whether the owner still lives.
#pragma once

#include "alloc/heap/heap.h"

// For a thread that has just got this heap. It releases any lost one among the next few.
void lost_heaps_enrol(slab_heap *own);
// Before the thread releases it.
void lost_heaps_withdraw(slab_heap *own);
// The heaps of the parent's other threads may be half changed, so they must stay lost.
void lost_heaps_in_child(void);
