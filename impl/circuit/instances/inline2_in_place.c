#define LC_INLINE 2
#define LC_BY_VALUE 0
#include "lc/sorted.tmpl.h"

#define LC_TABLE inline2_in_place
#include "circuit/gadgets.tmpl.h"
