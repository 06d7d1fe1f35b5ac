/* Calls of more than 2^31 and 2^32 elements, in little memory: one chunk is mapped over and over.
 * The chunks where a 32-bit count of elements or bytes would wrap have memory and inputs of their
 * own, so that a result that is missing or misplaced there shows. */
#include "calls.h"
#include "judge.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CHUNK_BITS = 22, CHUNK = 1 << CHUNK_BITS, FIRST_WRAP = 1 << (28 - CHUNK_BITS) };
enum { PAST_THE_POWER = 1 << 13, SHARED_CHUNK = 1, MARGIN = 4 };

typedef struct {
    fpa_codes codes;
    size_t chunks, chunk_size;
    unsigned char
        *reserved; /* as much again on each side faults, for an index that goes negative */
} long_array;

static bool is_own(size_t chunk) {
    return chunk == 0 || (chunk >= FIRST_WRAP && (chunk & (chunk - 1)) == 0);
}

static bool map_array(trial *t, int bits, size_t n, long_array *a) {
    *a = (long_array){{bits, n, NULL}, (n + CHUNK - 1) / CHUNK, fpa_codes_size(bits, CHUNK), NULL};
    const size_t size = a->chunks * a->chunk_size;
    unsigned char *all =
        mmap(NULL, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    const int file = all == MAP_FAILED ? -1 : memfd_create("fpassay", MFD_CLOEXEC);
    bool mapped = file >= 0 && ftruncate(file, (off_t)a->chunk_size) == 0;
    if (all != MAP_FAILED)
        a->reserved = all, a->codes.bytes = all + size;
    for (size_t i = 0; mapped && i < a->chunks; i++)
        mapped = mmap(a->codes.bytes + i * a->chunk_size, a->chunk_size, PROT_READ | PROT_WRITE,
                      MAP_FIXED | (is_own(i) ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED),
                      is_own(i) ? -1 : file, 0) != MAP_FAILED;
    if (!mapped)
        fpa_fail(&t->error, "--huge: cannot map %zu bytes: %s", size, strerror(errno));
    if (file >= 0)
        close(file);
    return mapped;
}

static void unmap_array(const long_array *a, bool was_lent) {
    if (a->reserved)
        fpa_unmap(a->reserved, 3 * a->chunks * a->chunk_size, was_lent);
}

static fpa_codes chunk_of(const long_array *a, size_t chunk) {
    const size_t left = a->codes.count - chunk * CHUNK;
    return (fpa_codes){a->codes.bits, left < CHUNK ? left : CHUNK,
                       a->codes.bytes + chunk * a->chunk_size};
}

/* Before the call it fills the distinct chunks, and after it judges them. */
static void visit_chunks(trial *t, const batch *vectors, const long_array *src,
                         const long_array *dst, bool judges) {
    for (size_t i = 0; i < src->chunks; i++) {
        if (!is_own(i) && i != SHARED_CHUNK)
            continue;
        const fpa_codes inputs = chunk_of(src, i), results = chunk_of(dst, i);
        const fpa_codes usual = {results.bits, results.count, t->usual.start};
        fpa_codes_copy(&inputs, &vectors->inputs, 4 * i);
        fpa_codes_copy(&usual, &vectors->usual, 4 * i);
        if (judges) {
            fpa_judge_results(t, &inputs, &usual, &results, results.count);
            t->tally.inputs += results.count;
        } else {
            fpa_poison(results.bytes, usual.bytes, fpa_codes_size(usual.bits, usual.count));
        }
    }
}

static bool call_with(trial *t, const batch *vectors, size_t n) {
    long_array src = {0}, dst = {0};
    bool ran = map_array(t, vectors->inputs.bits, n, &src) &&
               map_array(t, vectors->usual.bits, n, &dst) &&
               fpa_arena_reserve(&t->usual, dst.chunk_size, &t->error);
    if (ran) {
        visit_chunks(t, vectors, &src, &dst, false);
        ran = fpa_trial_call(t, &src.codes, dst.codes.bytes);
    }
    if (ran)
        visit_chunks(t, vectors, &src, &dst, true);
    t->accepted_poison = false;
    unmap_array(&src, t->src.is_lent);
    unmap_array(&dst, false);
    return ran;
}

bool fpa_stage_huge(trial *t) {
    const batch *shuffled = trial_batch(t, SHUFFLED_BATCH);
    const double start = fpa_seconds_now();
    if (!shuffled || !call_with(t, shuffled, fpa_trial_whole_length(t, CHUNK / 2)))
        return false;
    /* The time allowed for the long calls follows from what the short one took. */
    const double seconds_each = (fpa_seconds_now() - start) / (CHUNK / 2.0);
    for (int power = 31; power <= 32; power++) {
        const size_t n = fpa_trial_whole_length(t, ((size_t)1 << power) + PAST_THE_POWER);
        t->extra_patience = MARGIN * seconds_each * (double)n;
        if (!call_with(t, shuffled, n))
            return false;
    }
    return true;
}
