#include "render/page/page.h"

#include "base/text.h"
#include "base/units.h"
#include "render/page/assets.h"
#include "render/text/compare_phrases.h"

enum { LONGEST_TITLE = 300 };

static void write_head(Out *out, const ViewOptions *options, const char *title) {
    out_raw(out,
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "base-uri 'none'; form-action 'none'; img-src data: blob:; style-src 'unsafe-inline'");
    out_raw(out, options->is_static ? "\">\n" : "; script-src 'unsafe-inline'\">\n");
    out_format(out,
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
               "<title>%s · snapviz</title>\n<style>body{margin:0}</style>\n</head>\n<body>\n",
               title);
}

void page_open(Out *out, const ViewOptions *options, const char *default_title) {
    const char *title =
        shorten(out->arena, options->title ? options->title : default_title, LONGEST_TITLE);
    if (!options->is_fragment) {
        write_head(out, options, title);
    }
    out_raw(out, options->is_fragment ? "<div class=\"snapviz\">\n"
                                      : "<div class=\"snapviz sv-page\">\n");
    out_raw(out, "<style>");
    out_raw(out, page_style);
    out_format(out,
               "</style>\n<div class=\"sv-content\">\n<header class=\"sv-top\">"
               "<span class=\"sv-brand\">snapviz</span><h1%s>%s</h1></header>\n",
               options->title ? " data-chosen" : "", title);
}

void page_close(Out *out, const ViewOptions *options) {
    out_raw(out, "</div>\n");
    if (!options->is_static) {
        out_raw(out, "<script>\n");
        out_raw(out, page_script);
        out_raw(out, "</script>\n");
    }
    out_raw(out, options->is_fragment ? "</div>\n" : "</div>\n</body>\n</html>\n");
}

void section_open(Out *out, const char *name, const char *title, const char *caption) {
    out_format(out,
               "<section data-view=\"%s\"><div class=\"sv-head\"><h2>%s</h2>"
               "<span class=\"sv-caption\">%s</span></div>\n<div class=\"sv-body\">",
               name, title, caption ? caption : "");
}

void section_close(Out *out) {
    out_raw(out, "</div></section>\n");
}

void page_excerpt_note(Out *out, const char *name, const DeviceSummary *device) {
    if (!is_window(device)) {
        return;
    }
    const char *whole = device->total_events == UNKNOWN
                            ? "a longer recording"
                            : arena_copy_text(out->arena, count_text(device->total_events).text);
    out_format(
        out,
        "<p class=\"sv-warning sv-excerpt\"><strong>%s is an excerpt:</strong> %s of %s. Its "
        "start, peak, end and findings are those of this range.</p>\n",
        name, window_phrase(out->arena, device), whole);
}

void figures_open(Out *out) {
    out_raw(out, "<dl class=\"sv-figures\">");
}

void figure_of_text(Out *out, const char *name, const char *value, const char *remark) {
    out_format(out, "<div><dt>%s</dt><dd><b>%s</b> <small>%s</small></dd></div>", name, value,
               remark);
}

void figure_of_bytes(Out *out, const char *name, int64_t bytes, const char *remark) {
    if (bytes == UNKNOWN) {
        out_format(out, "<div><dt>%s</dt><dd><b class=\"sv-absent\">not recorded</b></dd></div>",
                   name);
    } else {
        out_format(out,
                   "<div><dt>%s</dt><dd><b title=\"%s bytes\">%s</b> <small>%s</small></dd></div>",
                   name, count_text(bytes).text, size_text(bytes).text, remark);
    }
}

void figures_close(Out *out) {
    out_raw(out, "</dl>\n");
}
