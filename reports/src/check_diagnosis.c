/* One diagnosis from those of a check's stages. */
#include <fpassay/result.h>

static const fpa_finding *finding_of(const fpa_check *check, fpa_stage stage) {
    static const fpa_finding nothing;
    return check->stages[stage].finding ? check->stages[stage].finding : &nothing;
}

/* Some stages change one thing and blame it. That holds only if the plain calls went well. */
static bool stands(const fpa_check *check, fpa_stage stage, const fpa_cause *cause) {
    const fpa_finding *plain = finding_of(check, FPA_STAGE_SHUFFLED);
    if (stage == FPA_STAGE_GUARD_PAGES && cause->fault == FPA_OVERRUN)
        return !finding_of(check, FPA_STAGE_LENGTHS)->lost_counts &&
               !finding_of(check, FPA_STAGE_ALIGNMENT)->lost_counts;
    if (stage != FPA_STAGE_ENVIRONMENTS && stage != FPA_STAGE_HUGE)
        return true;
    return !plain->lost_counts && !fpa_find_cause(&plain->diagnosis, FPA_LANE_DEPENDENCE) &&
           !fpa_find_cause(&plain->diagnosis, FPA_PACK_CLOBBER);
}

fpa_diagnosis fpa_check_diagnosis(const fpa_check *check) {
    fpa_diagnosis all = finding_of(check, fpa_check_main_stage(check))->diagnosis;
    for (fpa_stage stage = 0; stage < FPA_STAGE_COUNT; stage++) {
        const fpa_diagnosis *own = &finding_of(check, stage)->diagnosis;
        for (const fpa_cause *cause = own->causes; cause < own->causes + own->count; cause++)
            if (!fpa_find_cause(&all, cause->fault) && stands(check, stage, cause))
                fpa_add_cause(&all, cause->fault, &cause->share, cause->evidence);
    }
    if (all.count == 0 && fpa_check_verdict(check) == FPA_FAIL)
        fpa_add_cause(&all, FPA_UNEXPLAINED, NULL, "");
    return all;
}
