// A run of 32-bit additions or subtractions through which one carry travels. On the device the
// carry is PTX's one flag, so two chains must never interleave; `started_` folds away there.
#pragma once

#include <cstdint>

#include "base/compiler.h"

class Chain {
  public:
    SHARED uint32_t add(uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
        if (started_)
            asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
        else
            asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
        started_ = true;
        return a;
#else
        return keep(uint64_t{a} + b + carry_);
#endif
    }

    SHARED uint32_t sub(uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
        if (started_)
            asm volatile("subc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
        else
            asm volatile("sub.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
        started_ = true;
        return a;
#else
        return keep(uint64_t{a} - b - carry_);
#endif
    }

    // pair += a * b, low word first. The assembler makes one wide multiply-add of the two halves.
    SHARED void add_product(uint32_t *pair, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
        if (started_)
            asm volatile("madc.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                         : "+r"(pair[0]), "+r"(pair[1])
                         : "r"(a), "r"(b));
        else
            asm volatile("mad.lo.cc.u32 %0, %2, %3, %0; madc.hi.cc.u32 %1, %2, %3, %1;"
                         : "+r"(pair[0]), "+r"(pair[1])
                         : "r"(a), "r"(b));
        started_ = true;
#else
        uint64_t product = uint64_t{a} * b;
        pair[0] = add(pair[0], static_cast<uint32_t>(product));
        pair[1] = add(pair[1], static_cast<uint32_t>(product >> 32));
#endif
    }

    // word + the low half of a * b. It ends the chain.
    SHARED uint32_t add_low_product(uint32_t word, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
        if (!started_)
            return word + a * b;
        asm volatile("madc.lo.u32 %0, %1, %2, %0;" : "+r"(word) : "r"(a), "r"(b));
        return word;
#else
        return add(word, a * b);
#endif
    }

    // Adds only if `mask` is not zero, which must hold for a whole chain alike.
    SHARED uint32_t add_if(uint32_t mask, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
        if (started_)
            asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p addc.cc.u32 %0, %0, %1; }"
                         : "+r"(a)
                         : "r"(b), "r"(mask));
        else
            asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p add.cc.u32 %0, %0, %1; }"
                         : "+r"(a)
                         : "r"(b), "r"(mask));
        started_ = true;
        return a;
#else
        return mask ? add(a, b) : a;
#endif
    }

    // Gives b - a if `mask` is not zero, and otherwise a; likewise.
    SHARED uint32_t take_from_if(uint32_t mask, uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
        if (started_)
            asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p subc.cc.u32 %0, %1, %0; }"
                         : "+r"(a)
                         : "r"(b), "r"(mask));
        else
            asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p sub.cc.u32 %0, %1, %0; }"
                         : "+r"(a)
                         : "r"(b), "r"(mask));
        started_ = true;
        return a;
#else
        return mask ? sub(b, a) : a;
#endif
    }

  private:
#ifdef __CUDA_ARCH__
    bool started_ = false;
#else
    uint32_t keep(uint64_t wide) {
        carry_ = static_cast<uint32_t>(wide >> 32) & 1;
        return static_cast<uint32_t>(wide);
    }
    uint32_t carry_ = 0;
#endif
};
