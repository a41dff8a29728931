/* Each command only wires loading, analysis and rendering together. */
#include "cli/commands/commands.h"

#include "base/text.h"
#include "cli/commands/what_if.h"
#include "cli/files/output.h"
#include "cli/inputs/loading.h"
#include "cli/inputs/saved_study.h"
#include "cli/inputs/survey.h"
#include "cli/terminal/browser.h"
#include "cli/terminal/console.h"
#include "render/export/comparison_json.h"
#include "render/export/events_list.h"
#include "render/export/gate_json.h"
#include "render/export/perfetto.h"
#include "render/export/profile_export.h"
#include "render/export/summary_json.h"
#include "render/page/comparison_page.h"
#include "render/picture/comparison_picture.h"
#include "render/picture/flame_picture.h"
#include "render/picture/flame_text.h"
#include "render/text/comparison_text.h"
#include "render/text/comparison_words.h"
#include "render/text/gate_text.h"
#include "render/text/rank_words.h"
#include "render/text/summary_text.h"
#include "render/write/deflate_sink.h"
#include "render/write/document.h"

enum { GZIP_LEVEL = 4 };

static Output *open_result(Arena *arena, const Invocation *invocation) {
    static const Dialect dialects[] = {
        [FORMAT_HTML] = DIALECT_HTML,     [FORMAT_SVG] = DIALECT_HTML,
        [FORMAT_TEXT] = DIALECT_TERMINAL, [FORMAT_MARKDOWN] = DIALECT_MARKDOWN,
        [FORMAT_JSON] = DIALECT_JSON,     [FORMAT_CSV] = DIALECT_CSV,
        [FORMAT_FOLDED] = DIALECT_FOLDED, [FORMAT_PNG] = DIALECT_HTML,
        [FORMAT_PERFETTO] = DIALECT_JSON,
    };
    const char *warning = sources_warning(invocation->sources);
    if (warning && !invocation->quiet) {
        console_warning(NULL, warning);
    }
    Output *output = output_open(arena, invocation->output, dialects[invocation->format]);
    output_text(output)->sources = sources_found(invocation->sources);
    bool is_prose = invocation->format == FORMAT_TEXT || invocation->format == FORMAT_MARKDOWN;
    if (is_prose && invocation->view.title) {
        document_title(output_text(output), invocation->view.title);
    }
    return output;
}

static void finish(Arena *arena, const Invocation *invocation, Output *output,
                   const Statement *finding) {
    if (!output_commit(output)) {
        return;
    }
    if (!invocation->quiet && is_drawn(invocation->format)) {
        console_written(invocation->output, finding);
    }
    if (invocation->opens && !browser_open(arena, invocation->output)) {
        console_warning(invocation->output,
                        "no browser could be started; set BROWSER, or open the file yourself");
    }
}

static const Statement *first_finding(const DeviceSummary *device) {
    return device && device->findings.count > 0 ? device->findings.items : NULL;
}

static const Statement *main_finding(Arena *arena, const Fleet *fleet) {
    const Statement *finding = first_finding(fleet->worst ? fleet->worst->device : NULL);
    bool is_routine = !finding || finding->kind == FINDING_PEAK;
    if (!fleet->has_peers || !is_routine) {
        return finding;
    }
    Statement *which_rank = NEW(arena, Statement);
    *which_rank = rank_statement(arena, fleet);
    return which_rank;
}

/* Returns false if there is nothing to report on. */
static bool take_survey(Arena *arena, const Invocation *invocation, SurveySide side, Survey *survey,
                        Status *status) {
    *survey = survey_files(arena, invocation, side);
    if (survey->problems.count > 0) {
        *status = STATUS_BAD_INPUT;
    }
    return survey->fleet->inputs.count > 0;
}

static void run_overview(Arena *arena, const Invocation *invocation, Status *status) {
    Survey survey;
    if (!take_survey(arena, invocation, SURVEY_INPUTS, &survey, status)) {
        return;
    }
    if (survey.fleet->worst && !summary_subject(survey.fleet, &invocation->closeup)) {
        fail(STATUS_USAGE, "no input has the moment that --at names");
    }
    Output *output = open_result(arena, invocation);
    if (survey.report) {
        report_write(output_text(output), survey.report, survey.fleet, survey.first_inputs,
                     &survey.problems);
    } else if (invocation->format == FORMAT_JSON) {
        summary_json(output_text(output), survey.fleet);
    } else {
        summary_text(output_text(output), survey.fleet, &invocation->closeup);
    }
    finish(arena, invocation, output, main_finding(arena, survey.fleet));
}

static void run_check(Arena *arena, const Invocation *invocation, Status *status) {
    GateRules rules = invocation->rules;
    TextVec unreadable = {0};
    Survey survey;
    if (invocation->baseline) {
        if (!take_survey(arena, invocation, SURVEY_BASELINE, &survey, status)) {
            return;
        }
        rules.baseline = survey.fleet;
        unreadable = survey.problems;
    }
    if (rules.no_oom && take_survey(arena, invocation, SURVEY_EARLIER_SNAPSHOTS, &survey, status)) {
        rules.earlier = survey.fleet;
    }
    if (!take_survey(arena, invocation, SURVEY_INPUTS, &survey, status)) {
        return;
    }
    for (size_t i = 0; i < survey.problems.count; i++) {
        VEC_PUSH(arena, &unreadable, survey.problems.items[i]);
    }
    const Gate *gate = gate_check(arena, survey.fleet, &rules, unreadable);
    if (!gate->passed && *status == STATUS_OK) {
        *status = STATUS_RULE_FAILED;
    }
    Output *output = open_result(arena, invocation);
    (invocation->format == FORMAT_JSON ? gate_json : gate_text)(output_text(output), gate);
    finish(arena, invocation, output, NULL);
}

static void write_view(Out *out, const Invocation *invocation, const Study *study) {
    const DeviceStudy *device = study_worst_device(study);
    Picture picture = picture_file(invocation, out);
    if (invocation->format == FORMAT_HTML) {
        report_of_study(out, study, &invocation->view);
    } else if (device) {
        Scene scene = scene_new(out->arena, device, &invocation->view);
        if (invocation->format == FORMAT_FOLDED) {
            flame_folded(out, scene_flame(out->arena, &scene, true));
        } else if (invocation->format == FORMAT_TEXT) {
            flame_text(out, &scene);
        } else {
            view_picture(&picture, &scene, invocation->view.view);
        }
    } else if (is_picture(invocation->format)) {
        picture_message(&picture, "There is nothing to show: no GPU memory was recorded.");
    } else if (invocation->format == FORMAT_TEXT) {
        document_note(out, "There is nothing to show: no GPU memory was recorded.");
    }
}

static void write_trace(Out *out, const Invocation *invocation, const DeviceStudy *device) {
    if (invocation->format == FORMAT_PERFETTO) {
        export_perfetto(out, device, invocation->view.title);
    } else if (ends_with(invocation->output, "raw.json.gz")) {
        export_raw(out, device);
    } else {
        export_levels(out, device);
    }
}

static void write_export(Out *out, const Invocation *invocation, const DeviceStudy *device) {
    if (!ends_with(invocation->output, ".gz")) {
        write_trace(out, invocation, device);
        return;
    }
    Out plain = {out->arena, DIALECT_JSON, deflate_sink(out->arena, out, WRAP_GZIP, GZIP_LEVEL)};
    write_trace(&plain, invocation, device);
    out_flush(&plain);
    deflate_sink_finish(plain.sink);
}

/* A view shows the worst device. When --at oom means another, the study is narrowed to that. */
static const Study *study_for_moment(Arena *arena, const Study *study, At at) {
    const DeviceStudy *device = study_device_at(study, at);
    if (device == study_worst_device(study)) {
        return study;
    }
    Study *narrowed = NEW(arena, Study);
    *narrowed = *study;
    narrowed->devices.items += device - study->devices.items;
    narrowed->summary.devices.items += device - study->devices.items;
    narrowed->devices.count = narrowed->summary.devices.count = 1;
    return narrowed;
}

static void run_on_one_device(Arena *arena, const Invocation *invocation) {
    if (invocation->inputs.count > 1) {
        fail(STATUS_USAGE, "a picture alone is of one file; write HTML for several");
    }
    const Study *study =
        study_for_moment(arena, study_inputs(arena, invocation)[0], invocation->view.at);
    const DeviceStudy *device = study_worst_device(study);
    Output *output = open_result(arena, invocation);
    if (invocation->command == COMMAND_EVENTS) {
        events_list(output_text(output), device,
                    invocation->shows_stacks ? &invocation->view.frames : NULL);
    } else if (invocation->command == COMMAND_EXPORT) {
        write_export(output_text(output), invocation, device);
    } else {
        write_view(output_text(output), invocation, study);
    }
    finish(arena, invocation, output, first_finding(device ? device->summary : NULL));
}

static void run_what_if(Arena *arena, const Invocation *invocation) {
    const Study *study = study_inputs(arena, invocation)[0];
    const DeviceStudy *device = study_worst_device(study);
    require_replay(study, device);
    Output *output = open_result(arena, invocation);
    Statement answer = what_if_write(output_text(output), invocation, device);
    finish(arena, invocation, output, &answer);
}

static ComparedSide compared_side(Arena *arena, const Invocation *invocation, const Study *study,
                                  const DeviceStudy *device) {
    return (ComparedSide){.input = &study->summary,
                          .device = device,
                          .moment = device ? require_moment(arena, invocation, device) : START};
}

/* Where one side has no stacks, those of the other would all seem new, so it gives its summary too.
 */
static const Comparison *compare_inputs(Arena *arena, const Invocation *invocation) {
    const Study **studies = study_inputs(arena, invocation);
    if (is_saved_study(studies[0]) || is_saved_study(studies[1])) {
        return saved_comparison(arena, saved_study(arena, &studies[0]->summary, ANY_DEVICE),
                                saved_study(arena, &studies[1]->summary, ANY_DEVICE));
    }
    DevicePair pair = comparison_pair(studies[0], studies[1], invocation->view.at);
    return comparison_new(arena, compared_side(arena, invocation, studies[0], pair.before),
                          compared_side(arena, invocation, studies[1], pair.after));
}

static void run_compare(Arena *arena, const Invocation *invocation) {
    const Comparison *comparison = compare_inputs(arena, invocation);
    Output *output = open_result(arena, invocation);
    Out *out = output_text(output);
    if (invocation->format == FORMAT_HTML) {
        comparison_page(out, comparison, &invocation->view);
    } else if (is_picture(invocation->format)) {
        Picture picture = picture_file(invocation, out);
        comparison_picture(&picture, comparison, invocation->view.frames);
    } else if (invocation->format == FORMAT_JSON) {
        comparison_json(out, comparison);
    } else {
        comparison_text(out, comparison);
    }
    Statement verdict = comparison_statement(arena, comparison);
    finish(arena, invocation, output, &verdict);
    /* Text has the warning in it already, and each side's own were printed as it loaded. */
    const char *surge = surge_warning(arena, comparison);
    if (surge && !invocation->quiet && invocation->format != FORMAT_TEXT) {
        console_warning(NULL, surge);
    }
}

void command_run(Arena *arena, const Invocation *invocation, Status *status) {
    Command command = invocation->command;
    for (size_t i = 0; i < invocation->inputs.count; i++) {
        output_protect(invocation->output, invocation->inputs.items[i]);
    }
    output_protect_recording(invocation->output, command == COMMAND_EXPORT);
    if (command == COMMAND_SUMMARY ||
        (command == COMMAND_REPORT && invocation->format == FORMAT_HTML)) {
        run_overview(arena, invocation, status);
    } else if (command == COMMAND_CHECK) {
        run_check(arena, invocation, status);
    } else if (command == COMMAND_WHAT_IF) {
        run_what_if(arena, invocation);
    } else if (command == COMMAND_COMPARE) {
        run_compare(arena, invocation);
    } else {
        run_on_one_device(arena, invocation);
    }
}
