// What a container provides. Gadgets are compiled once for each, in a file of its own, so these
// are static functions with the same names throughout and the calls are inlined.
//
//   lc, coefficient                       types; a coefficient is a plain value that needs no drop
//   coefficient_one(work)
//   coefficient_of(work, scalar*)         from Montgomery form
//   coefficient_double(work, c*)          in place
//   coefficient_negate(work, c*)          in place
//   lc_init(work, lc*)                    empty
//   lc_drop(work, lc*)
//   lc_clone(work, new*, lc*)
//   lc_add_term(work, lc*, variable, c*)
//   lc_add(work, lc*, other*, sign)       `other` may be the same list, here and below
//   lc_add_scaled(work, lc*, other*, c*)
//   new_bit(work, bool)                   gives the variable
//   new_scalar(work, scalar*)
//   enforce(work, a*, b*, c*)             evaluates a row; the lists stay the caller's
//   backend, backend_open(work, backend*), backend_close(work)
//
// and three constants:
//
//   LC_BY_VALUE     operators take and return the struct by value, and an lc can be moved
//   LC_TEMPORARIES  a Boolean joins a list through a list of its own
//   LC_HINTED        it needs the builder's hints
//
// If it defines LC_UNALIASED, `other` is never the same list.
#pragma once

#include "lc/builder.h"

typedef enum { PLUS, MINUS } lc_sign;
