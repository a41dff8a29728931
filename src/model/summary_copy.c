/* A summary made from a snapshot borrows its strings. A copy outlives the snapshot. */
#include "model/summary.h"

#include <string.h>

/* Replaces a vector's items with a copy of them. */
#define OWN_ITEMS(arena, vec)                                                                      \
    ((vec)->items = copy_items((arena), (vec)->items, (vec)->count, sizeof *(vec)->items),         \
     (vec)->capacity = (vec)->count)

static void *copy_items(Arena *arena, const void *items, size_t count, size_t item_size) {
    return count > 0 ? memcpy(arena_alloc(arena, count, item_size), items, count * item_size)
                     : NULL;
}

/* Strings are interned, since thousands of ranks name the same few files and sites. */
static void own_text(Interner *strings, const char **text) {
    if (*text) {
        uint32_t id = intern_text(strings, *text);
        *text = interned_bytes(strings, id);
    }
}

static void own_texts(Interner *strings, TextVec *texts) {
    OWN_ITEMS(strings->arena, texts);
    for (size_t i = 0; i < texts->count; i++) {
        own_text(strings, &texts->items[i]);
    }
}

static void own_site(Interner *strings, Site *site) {
    own_text(strings, &site->text);
    own_text(strings, &site->file);
    own_text(strings, &site->function);
}

static void own_growths(Interner *strings, GrowthVec *growths) {
    OWN_ITEMS(strings->arena, growths);
    for (size_t i = 0; i < growths->count; i++) {
        own_site(strings, &growths->items[i].site);
    }
}

static void own_ooms(Interner *strings, OomVec *ooms) {
    OWN_ITEMS(strings->arena, ooms);
    for (size_t i = 0; i < ooms->count; i++) {
        Oom *oom = &ooms->items[i];
        own_site(strings, &oom->site);
        OWN_ITEMS(strings->arena, &oom->pinned_by);
        for (size_t pin = 0; pin < oom->pinned_by.count; pin++) {
            own_site(strings, &oom->pinned_by.items[pin].site);
        }
    }
}

static void own_findings(Interner *strings, FindingVec *findings) {
    OWN_ITEMS(strings->arena, findings);
    for (size_t i = 0; i < findings->count; i++) {
        own_text(strings, &findings->items[i].text);
        own_texts(strings, &findings->items[i].evidence);
        own_text(strings, &findings->items[i].remedy);
    }
}

static void own_device(Interner *strings, DeviceSummary *device) {
    own_site(strings, &device->largest_allocation.site);
    OWN_ITEMS(strings->arena, &device->sites);
    for (size_t i = 0; i < device->sites.count; i++) {
        own_site(strings, &device->sites.items[i].site);
    }
    OWN_ITEMS(strings->arena, &device->categories);
    for (size_t i = 0; i < device->categories.count; i++) {
        own_text(strings, &device->categories.items[i].name);
    }
    OWN_ITEMS(strings->arena, &device->ranges);
    for (size_t i = 0; i < device->ranges.count; i++) {
        own_text(strings, &device->ranges.items[i].name);
    }
    own_ooms(strings, &device->ooms);
    own_growths(strings, &device->leaks);
    own_growths(strings, &device->garbage);
    own_findings(strings, &device->findings);
}

InputSummary summary_copy(Interner *strings, const InputSummary *summary) {
    InputSummary copy = *summary;
    own_text(strings, &copy.path);
    own_text(strings, &copy.format);
    own_texts(strings, &copy.warnings);
    OWN_ITEMS(strings->arena, &copy.settings);
    for (size_t i = 0; i < copy.settings.count; i++) {
        own_text(strings, &copy.settings.items[i].name);
        own_text(strings, &copy.settings.items[i].value);
    }
    OWN_ITEMS(strings->arena, &copy.devices);
    for (size_t i = 0; i < copy.devices.count; i++) {
        own_device(strings, &copy.devices.items[i]);
    }
    return copy;
}
