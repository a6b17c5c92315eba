#define LC_INLINE 0
#define LC_BY_VALUE 0
#define LC_POOLED 1
#include "lc/sorted.tmpl.h"

#define CONTAINER pool
#define END_OF(list) ((list).parts[PART_AUX].heap + (list).parts[PART_AUX].count)
#include "lists.tmpl.h"
