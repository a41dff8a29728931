#include "cli/what_if.h"

#include "base/text.h"
#include "cli/inputs.h"
#include "cli/suggest.h"
#include "render/export/what_if_json.h"
#include "render/page/what_if_page.h"
#include "render/text/compare_phrases.h"
#include "render/text/what_if_text.h"
#include "render/write/document.h"

static _Noreturn void fail_change(Arena *arena, const char *name) {
    const char *names = arena_printf(arena, "%s|expandable_segments", change_names(arena));
    const char *suggestion = suggest(arena, names, name);
    fail(STATUS_USAGE, "--change takes %s, not '%s'%s", names, name,
         suggestion ? arena_printf(arena, "; did you mean %s?", suggestion) : "");
}

Question question_new(Arena *arena, const Arguments *arguments, int64_t capacity) {
    Question question = {argument(arguments, OPTION_CONF), .capacity = capacity};
    if (question.conf) {
        settings_parse(arena, question.conf);
    }
    unsigned given = 0;
    const TextVec *names = &arguments->values[OPTION_CHANGE];
    for (size_t i = 0; i < names->count; i++) {
        Change change;
        if (text_equal(names->items[i], "expandable_segments")) {
            question.expands = true;
        } else if (!change_named(names->items[i], &change)) {
            fail_change(arena, names->items[i]);
        } else if (given & 1U << change.kind) {
            fail(STATUS_USAGE, "--change %s repeats an earlier one", names->items[i]);
        } else {
            given |= 1U << change.kind;
            VEC_PUSH(arena, &question.changes, change);
        }
    }
    return question;
}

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
    const Ranking *ranking = what_if_rank(out->arena, device, invocation->format == FORMAT_HTML);
    Statement statement = ranking_statement(out->arena, ranking);
    if (invocation->format == FORMAT_JSON) {
        ranking_json(out, ranking);
    } else if (invocation->format == FORMAT_HTML) {
        ranking_page(out, ranking, &invocation->view);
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
    const Prediction *prediction = what_if_predict(out->arena, device, &invocation->question,
                                                   invocation->format == FORMAT_HTML);
    Statement statement = prediction_statement(out->arena, prediction);
    if (invocation->format == FORMAT_JSON) {
        prediction_json(out, prediction);
    } else if (invocation->format == FORMAT_HTML) {
        prediction_page(out, prediction, &invocation->view);
    } else {
        write_opening(out, device, &statement);
        prediction_details(out, prediction);
    }
    return statement;
}
