#define LC_INLINE 4
#define LC_BY_VALUE 1
#include "lc/sorted.tmpl.h"

#define LC_TABLE inline4_by_value
#include "circuit/gadgets.tmpl.h"
