#include "render/picture/what_if_picture.h"

#include "render/picture/views.h"

ReplayPicture replay_of_prediction(const Prediction *prediction) {
    const Grounds *grounds = &prediction->grounds;
    bool shows_capacity = !(grounds->caveats & CAVEAT_CAP_ASSUMED);
    const Completion *completion = grounds->device->completion;
    bool is_completed = completion && prediction->simulation.ending == ENDING_GETS_PAST;
    return (ReplayPicture){grounds->device->run,
                           grounds->replayed,
                           grounds->replayed_until,
                           shows_capacity ? prediction->capacity : UNKNOWN,
                           prediction->simulation.ending == ENDING_FAILS,
                           .crash = device_crash(grounds->device->summary),
                           .needed = is_completed ? prediction->plan.peak : 0,
                           .needs_at_least =
                               is_completed && completion->basis == COMPLETED_IN_PART};
}

ReplayPicture replay_of_ranking(Arena *arena, const Ranking *ranking) {
    const Grounds *grounds = &ranking->grounds;
    const RankedSetting *best = ranking->helpful > 0 ? ranking->settings.items : NULL;
    const char *settings = !best                ? "the recorded settings"
                           : *best->option.conf ? best->option.conf
                                                : "the default settings";
    return (ReplayPicture){grounds->device->run,
                           grounds->replayed,
                           grounds->replayed_until,
                           best ? best->printed_capacity : ranking->printed_capacity,
                           .caption =
                               arena_printf(arena, "with %s, in the smallest capacity", settings),
                           .crash = device_crash(grounds->device->summary)};
}

void what_if_picture(const Picture *picture, const DeviceStudy *device, const Statement *answer,
                     ReplayPicture replay) {
    Arena *arena = picture->out->arena;
    Picture titled = *picture;
    Heading *heading = &titled.heading;
    heading->headline = answer->text;
    if (answer->remedy) {
        VEC_PUSH(arena, &heading->notes, answer->remedy);
    }
    heading->paste = answer->paste;
    heading->caption = replay.caption ? arena_printf(arena, "Replayed %s", replay.caption)
                                      : "Recorded and replayed";
    heading->subject = picture_subject(arena, &device->study->summary, device->summary);
    replay_picture(&titled, &replay);
}
