#define LC_INLINE 0
#define LC_BY_VALUE 0
#define LC_POOLED 1
#include "lc/sorted.tmpl.h"

#define LC_TABLE pooled_table
#include "circuit/gadgets.tmpl.h"
