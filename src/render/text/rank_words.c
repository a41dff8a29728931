#include "render/text/rank_words.h"

#include "base/text.h"
#include "base/units.h"
#include "compare/which_rank.h"
#include "render/text/compare_phrases.h"
#include "render/text/prose.h"

static const char *survivors_sentence(Arena *arena, Survivors survivors) {
    if (survivors.count == 0) {
        return "";
    }
    const char *peaks = arena_copy_text(arena, size_text(survivors.highest).text);
    if (!text_equal(peaks, size_text(survivors.lowest).text)) {
        peaks = arena_printf(arena, "%s to %s", size_text(survivors.lowest).text, peaks);
    }
    return arena_printf(arena, " The %s that did not run out peaked at %s.",
                        survivors.count == 1 ? "peer" : counted(survivors.count, "peer").text,
                        peaks);
}

static const char *headline(Arena *arena, const RankFinding *finding) {
    const Member *subject = finding->subject;
    ShortText gpus = counted(finding->gpus, "device");
    if (!subject) {
        bool has_gaps = finding->without_history > 0 && finding->without_history < finding->gpus;
        return arena_printf(arena,
                            "None of the %s stands out: each %speak is within %d%% of the %s.",
                            gpus.text, has_gaps ? "known " : "", USUAL_SPREAD_PERCENT,
                            finding->gpus - finding->without_history > 2 ? "median" : "lowest");
    }
    ShortText peak = size_text(member_peak(subject));
    if (finding->crashed == 0) {
        return arena_printf(
            arena, "Of %s, the one that stands out is %s, with a peak of %s against %s %s.",
            gpus.text, subject->name, peak.text,
            has_true_median(subject) ? "a median of" : "its peer's",
            size_text(member_peak(subject->median)).text);
    }
    return arena_printf(arena, "%s of %s ran out of memory%s %s, with a peak of %s.%s",
                        count_text(finding->crashed).text, gpus.text,
                        finding->crashed > 1 ? "; the fullest is" : ":", subject->name, peak.text,
                        survivors_sentence(arena, finding->survivors));
}

static void add_differences(Arena *arena, Statement *statement, const RankFinding *finding) {
    if (finding->differences.count > 0) {
        ADD_EVIDENCE(arena, statement, "Compared with %s, %s, it holds %s in %s.",
                     has_true_median(finding->subject) ? "the median" : "its peer",
                     finding->subject->median->name, finding->direction > 0 ? "more" : "less",
                     changes_phrase(arena, &finding->differences));
        statement_name_sites(arena, statement, &finding->differences);
    }
}

static void add_oversize(Arena *arena, Statement *statement, const Oversize *oversize) {
    if (oversize->kind == OVERSIZE_NONE) {
        return;
    }
    const char *name = oversize->member->name;
    const char *peer = oversize->member->median->name;
    ShortText size = size_text(oversize->size);
    ShortText usual = size_text(oversize->usual_size);
    ShortText times = decimal_text((double)oversize->size / (double)oversize->usual_size, 1);
    if (oversize->kind == OVERSIZE_AVERAGE) {
        ADD_EVIDENCE(arena, statement,
                     "The blocks that %s holds at the peak are %s times as large on %s as on %s: "
                     "%s on average, against %s.",
                     oversize->site.text, times.text, name, peer, size.text, usual.text);
    } else {
        ADD_EVIDENCE(arena, statement, "On %s, %s %s %s, %s times the largest block on %s (%s).",
                     name, oversize->site.text,
                     oversize->kind == OVERSIZE_REQUEST ? "asked for" : "made a block of",
                     size.text, times.text, peer, usual.text);
    }
    statement_name_site(arena, statement, oversize->site);
}

static void add_counts(Arena *arena, Statement *statement, const RankFinding *finding) {
    if (finding->recovered > 0) {
        ADD_EVIDENCE(arena, statement, "On %s the program survived running out of memory.",
                     counted(finding->recovered, "device").text);
    }
    if (finding->leaking > 0) {
        ADD_EVIDENCE(arena, statement, "Memory leaks on %s.",
                     counted(finding->leaking, "device").text);
    }
    if (finding->without_history > 0) {
        ADD_EVIDENCE(arena, statement, "The true peak may be higher on %s with no history.",
                     counted(finding->without_history, "device").text);
    }
    if (finding->windows > 0) {
        ADD_EVIDENCE(arena, statement, "On %s this covers only what --from and --to select.",
                     counted(finding->windows, "device").text);
    }
}

Statement rank_statement(Arena *arena, const Fleet *fleet) {
    RankFinding finding = which_rank(arena, fleet);
    Statement statement = {.kind = FINDING_OUTLIER, .text = headline(arena, &finding)};
    add_differences(arena, &statement, &finding);
    add_oversize(arena, &statement, &finding.oversize);
    add_counts(arena, &statement, &finding);
    return statement;
}
