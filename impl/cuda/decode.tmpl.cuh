// Decodes uploaded points where they lie, as ec/encoding.h does. Part of group.tmpl.cuh.

struct DecodePoints {
    static constexpr int THREADS = 128, BLOCKS = 2;
    static constexpr int PARTS = sizeof(point_affine) / sizeof(part), WORDS = sizeof(part) / 4;
    point_affine *points;

    static SHARED uint32_t swapped(uint32_t word) {
        return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
    }

    SHARED void operator()(size_t i) const {
        auto *stored = reinterpret_cast<part *>(&points[i]);
        const part modulus = JOIN(PART_NAME, modulus)(),
                   r_squared = JOIN(PART_NAME, from_limbs)(JOIN(CURVE_CONSTANTS, FP_R_SQUARED));
        part plain[PARTS], ignored;
        uint32_t reduced = UINT32_MAX;
        UNROLLED
        for (int k = 0; k < PARTS; k++) {
            const part given = stored[k ^ (GROUP_NUMBER - 1)];
            UNROLLED
            for (int word = 0; word < WORDS; word++)
                plain[k].words[word] = swapped(given.words[WORDS - 1 - word]);
            reduced &= JOIN(PART_NAME, sub_words)(&ignored, plain[k], modulus);
        }
        UNROLLED
        for (int k = 0; k < PARTS; k++) {
            part value = reduced ? plain[k] : part{};
            JOIN(PART_NAME, mul)(&stored[k], &value, &r_squared);
        }
    }
};
