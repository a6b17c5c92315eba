#define LC_INLINE 0
#define LC_BY_VALUE 0
#include "lc/sorted.tmpl.h"

#define LC_TABLE vec_in_place
#include "circuit/gadgets.tmpl.h"
