#define LC_INLINE 2
#define LC_BY_VALUE 1
#include "lc/sorted.tmpl.h"

#define LC_TABLE inline2_by_value
#include "circuit/gadgets.tmpl.h"
