#include "render/page/what_if_page.h"

#include "base/text.h"
#include "render/page/lead.h"
#include "render/page/page.h"
#include "render/page/statements.h"
#include "render/picture/what_if_picture.h"
#include "render/text/what_if_text.h"
#include "render/write/document.h"

static void open_page(Out *out, const Grounds *grounds, const Statement *statement,
                      const ViewOptions *options) {
    const DeviceStudy *device = grounds->device;
    const char *subject =
        arena_printf(out->arena, "%s, %s", path_tail(device->study->summary.path, 1),
                     device_name(out->arena, device->summary->device));
    page_open(out, options, arena_printf(out->arena, "What if: %s", subject));
    out_format(out, "<article class=\"sv-panel\" data-subject=\"%s\">\n", subject);
    /* The evidence of a prediction is its caveats, which must not be missed. */
    Statement verdict = *statement;
    verdict.evidence.count = 0;
    page_headline(out, &verdict, NULL);
    for (size_t i = 0; i < statement->evidence.count; i++) {
        out_format(out, "<p class=\"sv-evidence\">%s</p>\n", statement->evidence.items[i]);
    }
}

static void close_page(Out *out, const ViewOptions *options) {
    out_raw(out, "</article>\n");
    page_close(out, options);
}

static void write_picture(Out *out, ReplayPicture replay) {
    section_open(out, "fixed", "Recorded and replayed", replay.caption);
    replay_picture(&(Picture){out, IMAGE_SVG}, &replay);
    section_close(out);
}

void prediction_page(Out *out, const Prediction *prediction, const ViewOptions *options) {
    const Grounds *grounds = &prediction->grounds;
    Statement statement = prediction_statement(out->arena, prediction);
    open_page(out, grounds, &statement, options);
    write_picture(out, replay_of_prediction(prediction));
    section_open(out, "fixed", "Peaks", NULL);
    prediction_details(out, prediction);
    section_close(out);
    close_page(out, options);
}

void ranking_page(Out *out, const Ranking *ranking, const ViewOptions *options) {
    const Grounds *grounds = &ranking->grounds;
    Statement statement = ranking_statement(out->arena, ranking);
    open_page(out, grounds, &statement, options);
    lead_best_saving(out, grounds->device);
    write_picture(out, replay_of_ranking(out->arena, ranking));
    out_raw(out, "<section>");
    ranking_details(out, ranking);
    out_raw(out, "</section>\n");
    close_page(out, options);
}
