#include "cli/commands/what_if.h"

#include "cli/files/inputs.h"
#include "render/export/what_if_json.h"
#include "render/page/what_if_page.h"
#include "render/picture/what_if_picture.h"
#include "render/text/compare_phrases.h"
#include "render/text/what_if_text.h"
#include "render/write/document.h"

void require_replay(const Study *study, const DeviceStudy *device) {
    if (!device || !can_be_replayed(device->recording)) {
        fail(STATUS_BAD_INPUT, "%s: cannot be replayed: %s", input_name(study->summary.path),
             replay_obstacle(device));
    }
}

static void write_opening(Out *out, const DeviceStudy *device, const Statement *statement) {
    document_title(out, device_title(out->arena, &device->study->summary, device->summary));
    document_statement(out, statement);
}

static Statement write_ranking(Out *out, const Invocation *invocation, const DeviceStudy *device) {
    const Ranking *ranking = what_if_rank(out->arena, device, is_drawn(invocation->format));
    Statement statement = ranking_statement(out->arena, ranking);
    if (invocation->format == FORMAT_JSON) {
        ranking_json(out, ranking);
    } else if (invocation->format == FORMAT_HTML) {
        ranking_page(out, ranking, &invocation->view);
    } else if (is_picture(invocation->format)) {
        Picture picture = picture_file(invocation, out);
        what_if_picture(&picture, device, &statement, replay_of_ranking(out->arena, ranking));
    } else {
        write_opening(out, device, &statement);
        ranking_details(out, ranking);
    }
    return statement;
}

Statement what_if_write(Out *out, const Invocation *invocation, const DeviceStudy *device) {
    if (question_is_open(&invocation->question)) {
        return write_ranking(out, invocation, device);
    }
    const Prediction *prediction =
        what_if_predict(out->arena, device, &invocation->question, is_drawn(invocation->format));
    Statement statement = prediction_statement(out->arena, prediction);
    if (invocation->format == FORMAT_JSON) {
        prediction_json(out, prediction);
    } else if (invocation->format == FORMAT_HTML) {
        prediction_page(out, prediction, &invocation->view);
    } else if (is_picture(invocation->format)) {
        Picture picture = picture_file(invocation, out);
        what_if_picture(&picture, device, &statement, replay_of_prediction(prediction));
    } else {
        write_opening(out, device, &statement);
        prediction_details(out, prediction);
    }
    return statement;
}
