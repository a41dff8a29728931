#include "render/page/what_if_page.h"

#include "base/text.h"
#include "render/page/page.h"
#include "render/picture/replay_picture.h"
#include "render/text/what_if_text.h"
#include "render/write/document.h"

/* There is nothing for a script to redraw. */
static ViewOptions open_page(Out *out, const Grounds *grounds, const Statement *statement,
                             const ViewOptions *wanted) {
    ViewOptions options = *wanted;
    options.is_static = true;
    const DeviceStudy *device = grounds->device;
    page_open(out, &options,
              arena_printf(out->arena, "What if: %s, %s", path_tail(device->study->summary.path, 1),
                           device_name(out->arena, device->summary->device)));
    page_headline(out, &(Statement){statement->kind, statement->text});
    for (size_t i = 0; i < statement->evidence.count; i++) {
        document_note(out, statement->evidence.items[i]);
    }
    if (statement->remedy) {
        document_note(out, statement->remedy);
    }
    return options;
}

static void write_picture(Out *out, const ReplayPicture *picture, const char *caption) {
    section_open(out, "fixed", "Recorded and replayed", caption);
    replay_picture(&(Picture){out, IMAGE_SVG, false}, picture);
    section_close(out);
}

void prediction_page(Out *out, const Prediction *prediction, const ViewOptions *wanted) {
    const Grounds *grounds = &prediction->grounds;
    Statement statement = prediction_statement(out->arena, prediction);
    ViewOptions options = open_page(out, grounds, &statement, wanted);
    bool shows_capacity = !(grounds->caveats & CAVEAT_CAP_ASSUMED);
    write_picture(out,
                  &(ReplayPicture){grounds->device->run, grounds->replayed, grounds->replayed_until,
                                   shows_capacity ? prediction->capacity : UNKNOWN,
                                   prediction->simulation.ending == ENDING_FAILS},
                  NULL);
    section_open(out, "fixed", "Peaks", NULL);
    prediction_details(out, prediction);
    section_close(out);
    page_close(out, &options);
}

void ranking_page(Out *out, const Ranking *ranking, const ViewOptions *wanted) {
    const Grounds *grounds = &ranking->grounds;
    Statement statement = ranking_statement(out->arena, ranking);
    ViewOptions options = open_page(out, grounds, &statement, wanted);
    const RankedSetting *best = ranking->helpful > 0 ? ranking->settings.items : NULL;
    write_picture(out,
                  &(ReplayPicture){grounds->device->run, grounds->replayed, grounds->replayed_until,
                                   best ? best->smallest_capacity : ranking->smallest_capacity},
                  arena_printf(out->arena, "with %s, in the smallest capacity",
                               !best                ? "the recorded settings"
                               : *best->option.conf ? best->option.conf
                                                    : "the default settings"));
    out_raw(out, "<section>");
    ranking_details(out, ranking);
    out_raw(out, "</section>\n");
    page_close(out, &options);
}
