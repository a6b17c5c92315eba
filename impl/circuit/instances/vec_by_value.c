#define LC_INLINE 0
#define LC_BY_VALUE 1
#include "lc/sorted.tmpl.h"

#define LC_TABLE vec_by_value
#include "circuit/gadgets.tmpl.h"
