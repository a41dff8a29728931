/* A comparison as tables, for the terminal, Markdown and the page, and as JSON. */
#ifndef SNAPVIZ_RENDER_TEXT_COMPARISON_TEXT_H
#define SNAPVIZ_RENDER_TEXT_COMPARISON_TEXT_H

#include "compare/comparison.h"
#include "render/write/out.h"

void changed_measures_table(Out *out, const Comparison *comparison);
void changed_sites_table(Out *out, const Comparison *comparison, size_t limit);
void changed_categories_table(Out *out, const Comparison *comparison);
void changed_segments_table(Out *out, const Comparison *comparison, size_t limit);
void changed_settings_table(Out *out, const Comparison *comparison);

/* Short enough for a comment on a pull request. */
void comparison_text(Out *out, const Comparison *comparison);
void comparison_json(Out *out, const Comparison *comparison);

#endif
