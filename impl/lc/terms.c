#include "lc/terms.h"

static ALWAYS_INLINE scalar evaluate(builder *work, const lc_view *view, row_side side) {
    scalar sum = {{0}};
    for (lc_part part = PART_INPUTS; part < PARTS; part++) {
        size_t offset = part == PART_AUX ? work->out.inputs : 0;
        for (size_t i = 0; i < view->counts[part]; i++) {
            const term *next = &view->terms[part][i];
            term_evaluate(work, &sum, side, offset + next->index, part == PART_AUX,
                          &next->coefficient);
        }
    }
    return sum;
}

void terms_enforce(builder *work, const lc_view sides[SIDES]) {
    if (!builder_reserve_row(work))
        return;
    size_t row = work->out.rows++;
    work->out.sides[SIDE_A][row] = evaluate(work, &sides[SIDE_A], SIDE_A);
    work->out.sides[SIDE_B][row] = evaluate(work, &sides[SIDE_B], SIDE_B);
    work->out.sides[SIDE_C][row] = evaluate(work, &sides[SIDE_C], SIDE_C);
}
