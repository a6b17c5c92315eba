// How Filecoin's circuits put a node among its siblings, as a list of picks.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The conditions are the place's bits, and then two that a place of three bits adds.
enum { IF_BIT_0, IF_BIT_1, IF_BIT_2, IF_NEITHER_LOW, IF_BOTH_LOW, PICK_CONDITIONS };
// The choices are the node, its siblings from 1 up, and what the pick before gave.
enum { NODE, PICKED = 8, PICK_CHOICES };

typedef struct {
    uint8_t condition, if_set, if_clear;
} insertion_pick;

// A pick on the place's highest bit gives the next result.
typedef struct {
    unsigned arity, bits, count;
    insertion_pick picks[20];
} insertion;

// For an arity of 2 or 8, by the gadget's number of operands.
static inline const insertion *insertion_for(size_t operands) {
    static const insertion of_two = {2, 1, 2, {{IF_BIT_0, 1, NODE}, {IF_BIT_0, NODE, 1}}};
    // clang-format off
    static const insertion of_eight = {8, 3, 20, {
        {IF_NEITHER_LOW, NODE, 1},                   {IF_BIT_2, 1, PICKED},
        {IF_BIT_0, NODE, 1}, {IF_BIT_1, 2, PICKED},  {IF_BIT_2, 2, PICKED},
        {IF_BIT_0, 3, NODE}, {IF_BIT_1, PICKED, 2},  {IF_BIT_2, 3, PICKED},
        {IF_BOTH_LOW, NODE, 3},                      {IF_BIT_2, 4, PICKED},
        {IF_NEITHER_LOW, NODE, 5},                   {IF_BIT_2, PICKED, 4},
        {IF_BIT_0, NODE, 5}, {IF_BIT_1, 6, PICKED},  {IF_BIT_2, PICKED, 5},
        {IF_BIT_0, 7, NODE}, {IF_BIT_1, PICKED, 6},  {IF_BIT_2, PICKED, 6},
        {IF_BOTH_LOW, NODE, 7},                      {IF_BIT_2, PICKED, 7},
    }};
    // clang-format on
    return operands == of_two.arity + of_two.bits ? &of_two : &of_eight;
}
