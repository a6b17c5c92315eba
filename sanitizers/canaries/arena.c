#include "lc/arena.h"

#define CONTAINER arena
#define END_OF(list) ((list).end)
#include "lists.tmpl.h"
