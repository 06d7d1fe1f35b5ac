#include <fpassay/check.h>

#include <fpassay/codes.h>

#include <stdlib.h>

typedef struct {
    const fpa_selection *selection;
    fpa_conversion *items; /* NULL while counting */
    size_t count;
} listing;

static bool is_common(const fpa_format *format) {
    static const char *const names[] = {"f64", "f32", "f16", "bf16"};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        if (strcmp(format->name, names[i]) == 0)
            return true;
    return false;
}

static void list_modes(listing *list, fpa_conversion c) {
    const fpa_selection *wanted = list->selection;
    for (c.round = 0; (int)c.round < FPA_DETERMINISTIC_MODES; c.round++) {
        for (c.overflow = 0; (int)c.overflow < FPA_OVERFLOW_POLICIES; c.overflow++) {
            if ((wanted->has_round && c.round != wanted->like.round) ||
                (wanted->has_overflow && c.overflow != wanted->like.overflow))
                continue;
            if (list->items)
                list->items[list->count] = c;
            list->count++;
        }
    }
}

static void list_pair(listing *list, fpa_conversion c) {
    if (!fpa_format_is_target(&c.to) || strcmp(c.from.name, c.to.name) == 0 ||
        (!is_common(&c.from) && !is_common(&c.to)))
        return;
    if (!c.packed)
        list_modes(list, c);
    c.packed = true;
    if (fpa_format_packs(&c.from) || fpa_format_packs(&c.to))
        list_modes(list, c);
}

static void list_all(listing *list) {
    const fpa_selection *wanted = list->selection;
    fpa_conversion c = wanted->like;
    for (size_t i = 0; wanted->has_from ? i == 0 : fpa_format_listed(i, &c.from); i++)
        for (size_t j = 0; wanted->has_to ? j == 0 : fpa_format_listed(j, &c.to); j++)
            list_pair(list, c);
}

fpa_conversion *fpa_select_conversions(const fpa_selection *selection, size_t *count,
                                       fpa_error *error) {
    const bool is_one = selection->has_from && selection->has_to;
    listing list = {selection, NULL, is_one};
    if (!is_one)
        list_all(&list);
    *count = list.count;
    if (*count == 0) {
        fpa_fail(error, "no conversion matches these options");
        return NULL;
    }
    list = (listing){selection, calloc(*count, sizeof *list.items), 0};
    if (!list.items)
        fpa_fail(error, "out of memory for the conversions");
    else if (is_one)
        list.items[0] = selection->like;
    else
        list_all(&list);
    return list.items;
}
