/* Compiled once for each instruction set and lane width. Each `with_` function turns one choice of
 * the plan into a constant, so the compiler makes a loop for every shape. */
#include "loops.h"
#include "narrow.h"
#if LANE_BITS == 32
#include "general.h"
#endif

typedef struct {
    const plan *plan;
    const lanes *constants;
    const unsigned char *src;
    unsigned char *dst;
    size_t n;
} work;

INLINE void loop(shape s, work w) {
    const plan p = *w.plan; /* a copy, which stores through dst cannot change */
    for (size_t i = 0; i < w.n; i += LANE_COUNT) {
        const unsigned char *src = w.src + i * (size_t)s.source_bytes;
#if LANE_BITS == 32
        const lanes codes =
            s.narrows ? narrow(s, &p, w.constants, src) : general(s, &p, w.constants, src);
#else
        const lanes codes = narrow(s, &p, w.constants, src);
#endif
        store(w.dst + i * (size_t)s.target_bytes, codes, s.target_bytes,
              8 * s.source_bytes > LANE_BITS);
    }
}

INLINE void with_rounding(bool narrows, int source_bytes, int target_bytes, work w) {
    if (w.plan->rounding == ROUND_TO_EVEN)
        loop((shape){narrows, source_bytes, target_bytes, ROUND_TO_EVEN}, w);
    else if (w.plan->rounding == ROUND_BY_THRESHOLD)
        loop((shape){narrows, source_bytes, target_bytes, ROUND_BY_THRESHOLD}, w);
    else
        loop((shape){narrows, source_bytes, target_bytes, ROUND_TO_ODD}, w);
}

INLINE void with_target(bool narrows, int source_bytes, work w) {
    if (LANE_BITS == 16 || w.plan->to.bytes == 1)
        with_rounding(narrows, source_bytes, 1, w);
    else if (w.plan->to.bytes == 2)
        with_rounding(narrows, source_bytes, 2, w);
    else
        with_rounding(narrows, source_bytes, 4, w);
}

INLINE void with_source(bool narrows, work w) {
    if (!narrows && w.plan->from.bytes == 1)
        with_target(narrows, 1, w);
    else if (w.plan->from.bytes == 2)
        with_target(narrows, 2, w);
    else if (LANE_BITS == 16 || w.plan->from.bytes == 4)
        with_target(narrows, 4, w);
    else
        with_target(narrows, 8, w);
}

convert_loop PER_BUILD(fpa_convert_);

void PER_BUILD(fpa_convert_)(const plan *p, const unsigned char *src, unsigned char *dst,
                             size_t n) {
    lanes constants[CONSTANT_COUNT];
    for (int i = 0; i < CONSTANT_COUNT; i++)
        constants[i] = splat(p->constants[i]);
    const work w = {p, constants, src, dst, n};
    if (LANE_BITS == 16 || p->narrows)
        with_source(true, w);
    else
        with_source(false, w);
}
