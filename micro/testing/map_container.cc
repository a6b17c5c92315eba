// A user's container in C++, which has a fault if the variable FAULT is set. Its own names are ones
// that the gadgets use too.
#include <assay.h>

#include <cstdlib>
#include <map>

using variable = uint32_t;
using scalar = assay_scalar;
using lc = std::map<variable, scalar>;
struct container {
    lc terms;
};

static const char *const fault = getenv("FAULT");

static void container_init(assay_builder * /*work*/, container * /*sum*/) {}

static void container_drop(assay_builder * /*work*/, container *sum) {
    sum->terms.clear();
}

static void container_add(assay_builder *work, container *sum, variable which,
                          const scalar *amount) {
    scalar &term = sum->terms[which];
    if (fault && sum->terms.size() > 5)
        term = {};
    assay_add(work, &term, &term, amount);
}

static void container_merge(assay_builder *work, container *sum, const container *other,
                            const scalar *factor) {
    for (auto [which, amount] : other->terms) {
        if (factor)
            assay_multiply(work, &amount, &amount, factor);
        container_add(work, sum, which, &amount);
    }
}

static bool container_next(const container *sum, size_t *place, assay_term *next) {
    auto found = sum->terms.lower_bound(static_cast<variable>(*place));
    if (found == sum->terms.end())
        return false;
    *next = {found->first, found->second};
    *place = found->first + size_t{1};
    return true;
}

#define ASSAY_NO_TEMPORARIES 1
#define ASSAY_OWN_MERGE 1
#include <assay_gadgets.h>
