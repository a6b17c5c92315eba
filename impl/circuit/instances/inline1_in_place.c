#define LC_INLINE 1
#define LC_BY_VALUE 0
#include "lc/sorted.tmpl.h"

#define LC_TABLE inline1_in_place
#include "circuit/gadgets.tmpl.h"
