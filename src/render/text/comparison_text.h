/* A comparison as tables, for the terminal, Markdown and the page. */
#ifndef SNAPVIZ_RENDER_TEXT_COMPARISON_TEXT_H
#define SNAPVIZ_RENDER_TEXT_COMPARISON_TEXT_H

#include "compare/comparison.h"
#include "render/write/out.h"

/* Says, where it is so, that the differences in these tables mean little. */
void changes_caveat(Out *out, const Comparison *comparison);
void changed_measures_table(Out *out, const Comparison *comparison);
void changed_sites_table(Out *out, const Comparison *comparison, size_t limit);
void changed_categories_table(Out *out, const Comparison *comparison);
void changed_segments_table(Out *out, const Comparison *comparison, size_t limit);
void changed_settings_table(Out *out, const Comparison *comparison);

/* In Markdown, all but the verdict, one table and a chart is folded, to suit a pull request. */
void comparison_text(Out *out, const Comparison *comparison);

#endif
