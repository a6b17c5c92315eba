#include "lc/arena.h"

#define LC_TABLE arena_table
#include "circuit/gadgets.tmpl.h"
