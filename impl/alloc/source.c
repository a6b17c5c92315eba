#include "alloc/source.h"

#include "base/pages.h"

const page_source kernel_pages = {pages_map, pages_unmap, pages_remap, pages_purge,
                                  pages_prefer_huge};
