#include <fpassay/bench.h>

#include <fpassay/json.h>
#include <fpassay/report.h>

enum { FORMAT_VERSION = 1 };

static bool was_timed(const fpa_timing *timing) { return !timing->skipped[0]; }

static double sweep_ratio(const fpa_bench *bench) {
    const double kernel_alone =
        bench->kernels[bench->sweep.kernel].median * (double)bench->sweep.inputs;
    return 1e9 * bench->sweep.seconds / kernel_alone;
}

static void write_timing(FILE *out, const fpa_timing *timing, const fpa_timing *peer) {
    fprintf(out, "%-24s", timing->name);
    if (!was_timed(timing)) {
        fprintf(out, "skipped: %s\n", timing->skipped);
        return;
    }
    fprintf(out, "%7.3f ns  (%.3f to %.3f)", timing->median, timing->low, timing->high);
    if (timing != peer && was_timed(peer))
        fprintf(out, "  %.2f times PyTorch's speed", peer->median / timing->median);
    fputc('\n', out);
}

void fpa_bench_text(FILE *out, const fpa_bench *bench) {
    fpa_write_conversion(out, &bench->conversion);
    fprintf(out, ": time for one element of %s, one thread; median (quartiles) of %d rounds\n",
            fpa_count_text(FPA_BENCH_ELEMENTS).text, FPA_BENCH_ROUNDS);
    for (size_t i = 0; i < bench->count; i++)
        write_timing(out, &bench->kernels[i], &bench->peer);
    write_timing(out, &bench->peer, &bench->peer);
    if (bench->sweep.inputs > 0)
        fprintf(out,
                "Sweep of %s inputs on %s, one worker: %.2f s, %.2f times the kernel alone, "
                "at most %.1f MiB\n",
                fpa_count_text(bench->sweep.inputs).text, bench->kernels[bench->sweep.kernel].name,
                bench->sweep.seconds, sweep_ratio(bench), bench->sweep.peak_mib);
}

static json_t *timing_json(const char *key, const fpa_timing *timing, const fpa_timing *peer) {
    const bool compares = timing != peer && was_timed(peer);
    return json_pack("{ss si sf s[ff] so*}", key, timing->name, "elements", FPA_BENCH_ELEMENTS,
                     "ns_per_element", timing->median, "quartiles", timing->low, timing->high,
                     "speed_over_peer", compares ? json_real(peer->median / timing->median) : NULL);
}

static json_t *sweep_json(const fpa_bench *bench) {
    if (bench->count == 0 || bench->sweep.inputs == 0)
        return json_null();
    return json_pack("{ss sI sf sf sf}", "isa", bench->kernels[bench->sweep.kernel].name, "inputs",
                     (json_int_t)bench->sweep.inputs, "seconds", bench->sweep.seconds,
                     "time_over_kernel", sweep_ratio(bench), "peak_mib", bench->sweep.peak_mib);
}

bool fpa_bench_json(FILE *out, const fpa_bench *bench, fpa_error *error) {
    json_t *results = json_array(), *peers = json_array(), *skipped = json_array();
    for (size_t i = 0; bench->count > 0 && i <= bench->count; i++) {
        const fpa_timing *timing = i < bench->count ? &bench->kernels[i] : &bench->peer;
        if (!was_timed(timing))
            skipped = fpa_json_append(
                skipped, json_pack("{ss ss}", "name", timing->name, "reason", timing->skipped));
        else if (timing == &bench->peer)
            peers = fpa_json_append(peers, timing_json("name", timing, &bench->peer));
        else
            results = fpa_json_append(results, timing_json("isa", timing, &bench->peer));
    }
    // clang-format off
    return fpa_json_write(out, json_pack("{si ss so so so so so}",
        "format_version", FORMAT_VERSION,
        "verdict",        fpa_verdict_names[fpa_results_verdict(&bench->checks)],
        "conversion",     fpa_conversion_json(&bench->conversion),
        "results",        results,
        "peers",          peers,
        "skipped",        skipped,
        "sweep",          sweep_json(bench)), error);
    // clang-format on
}
