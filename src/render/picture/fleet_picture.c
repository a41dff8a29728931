#include "render/picture/fleet_picture.h"

#include "base/units.h"
#include "render/picture/labels.h"
#include "render/picture/palette.h"

#include <math.h>

enum { WIDEST = 320, HEIGHT = 44, WIDEST_BAR = 14, MOST_BARS = 160 };

/* With more devices than bars, a bar stands for the subject, or else the most urgent of its share.
 */
static const Member *member_for_bar(const Fleet *fleet, const Member *subject, size_t bar,
                                    size_t bars) {
    size_t end = (bar + 1) * fleet->members.count / bars;
    const Member *shown = &fleet->members.items[bar * fleet->members.count / bars];
    for (const Member *member = shown; member < fleet->members.items + end; member++) {
        if (member == subject) {
            return subject;
        }
        shown = device_urgency_order(member->device, shown->device) < 0 ? member : shown;
    }
    return shown;
}

void fleet_picture(Out *out, const Fleet *fleet, const Member *subject) {
    size_t bars = min_size(fleet->members.count, MOST_BARS);
    double pitch = fmin(WIDEST / (double)bars, WIDEST_BAR);
    double width = pitch * (double)bars;
    int64_t highest = 1;
    for (size_t i = 0; i < fleet->members.count; i++) {
        highest = max_i64(highest, member_peak(&fleet->members.items[i]));
    }
    double scale = HEIGHT / (double)highest;
    out_format(
        out, "<svg width=\"%g\" height=\"%d\" role=\"img\" aria-label=\"The peak of each device\">",
        width, HEIGHT);
    for (size_t bar = 0; bar < bars; bar++) {
        const Member *member = member_for_bar(fleet, subject, bar, bars);
        double x = pitch * (double)bar;
        double height = fmax((double)member_peak(member) * scale, 1);
        bool is_marked = member == subject || device_crash(member->device);
        /* The unseen rectangle makes a low bar as easy to point at as a high one. */
        out_format(out,
                   "<g data-member=\"%zu\"><title>%s: %s</title>"
                   "<rect x=\"%g\" width=\"%g\" height=\"%d\" opacity=\"0\"/>"
                   "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" fill=\"%s\"/></g>",
                   (size_t)(member - fleet->members.items), fit_name(out->arena, member->name, 600),
                   size_text(member_peak(member)).text, x, pitch, HEIGHT, x, HEIGHT - height,
                   pitch * 0.8, height, color_hex(is_marked ? COLOR_ADDED : COLOR_MIXED));
    }
    out_format(out, "<path stroke=\"currentColor\" stroke-dasharray=\"3 2\" d=\"M0 %gh%g\"/></svg>",
               HEIGHT - (double)member_peak(subject->median) * scale, width);
}
