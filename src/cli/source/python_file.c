#include "cli/source/python_file.h"

#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

enum { LONGEST_LINE = 160 };

#define BLANKS " \t\f"
#define LINE_ENDS "\r\n"

/* A logical line, which brackets, strings and backslashes may spread over several. */
typedef struct {
    size_t indent;
    const char *scope;   /* the function or class that it is in, or "<module>" */
    const char *owner;   /* the class whose method that function is, or NULL */
    const char *defined; /* the one that it begins, or NULL */
    bool is_class;
    bool has_lambda;
    bool has_loop;
} PythonStatement;

typedef struct {
    const char *text;   /* from its first character that is not blank */
    uint32_t statement; /* NO_INDEX for an empty line or a comment */
} Line;

struct PythonFile {
    VEC(Line) lines;
    VEC(PythonStatement) statements;
};

typedef struct {
    Arena *arena;
    PythonFile *file;
    IndexVec open_definitions; /* statements, outermost first */
    size_t brackets;
    const char *quote; /* that ends the string which is open, or NULL */
    bool is_continued; /* by a backslash */
} Scanner;

static size_t word_length(const char *text) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    size_t length = 0;
    while ((unsigned char)text[length] >= 0x80 || (text[length] && strchr(letters, text[length]))) {
        length++;
    }
    return length;
}

/* Steps over the keyword and the blanks after it, if the text starts with it. */
static bool take_keyword(const char **text, const char *keyword) {
    size_t length = strlen(keyword);
    bool is_there = word_length(*text) == length && strncmp(*text, keyword, length) == 0;
    *text += is_there ? length + strspn(*text + length, BLANKS) : 0;
    return is_there;
}

static void begin_statement(Scanner *scanner, const char *text, size_t indent) {
    IndexVec *open = &scanner->open_definitions;
    const PythonStatement *statements = scanner->file->statements.items;
    while (open->count > 0 && statements[VEC_LAST(open)].indent >= indent) {
        open->count--;
    }
    PythonStatement statement = {indent,
                                 open->count > 0 ? statements[VEC_LAST(open)].defined : "<module>"};
    if (open->count > 1 && statements[open->items[open->count - 2]].is_class) {
        statement.owner = statements[open->items[open->count - 2]].defined;
    }
    take_keyword(&text, "async");
    statement.is_class = take_keyword(&text, "class");
    if (statement.is_class || take_keyword(&text, "def")) {
        statement.defined = arena_printf(scanner->arena, "%.*s", (int)word_length(text), text);
        VEC_PUSH(scanner->arena, open, (uint32_t)scanner->file->statements.count);
    }
    VEC_PUSH(scanner->arena, &scanner->file->statements, statement);
}

/* Returns how many characters it took. */
static size_t scan_in_string(Scanner *scanner, const char *at) {
    size_t length = strlen(scanner->quote);
    if (strncmp(at, scanner->quote, length) != 0) {
        return 1;
    }
    scanner->quote = NULL;
    return length;
}

static size_t scan_code(Scanner *scanner, const char *at) {
    static const char *const quotes[] = {"\"\"\"", "'''", "\"", "'"};
    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        if (strncmp(at, quotes[i], strlen(quotes[i])) == 0) {
            scanner->quote = quotes[i];
            return strlen(quotes[i]);
        }
    }
    if (*at == '#') {
        return strcspn(at, LINE_ENDS);
    }
    scanner->brackets += strchr("([{", *at) != NULL;
    scanner->brackets -= scanner->brackets > 0 && strchr(")]}", *at);
    size_t length = word_length(at);
    PythonStatement *statement = &VEC_LAST(&scanner->file->statements);
    statement->has_lambda |= take_keyword(&(const char *){at}, "lambda");
    statement->has_loop |= take_keyword(&(const char *){at}, "for");
    return length > 0 ? length : 1;
}

static void scan_line(Scanner *scanner, const char *start, const char *end) {
    const char *text = start + strspn(start, BLANKS);
    bool is_code = text < end && (*text != '#' || scanner->quote);
    if (is_code && scanner->brackets == 0 && !scanner->quote && !scanner->is_continued) {
        begin_statement(scanner, text, (size_t)(text - start));
    }
    uint32_t statement = is_code ? (uint32_t)scanner->file->statements.count - 1 : NO_INDEX;
    VEC_PUSH(scanner->arena, &scanner->file->lines, (Line){text, statement});
    scanner->is_continued = false;
    for (const char *at = text; is_code && at < end;) {
        if (*at == '\\') {
            scanner->is_continued = at + 1 == end;
            at = scanner->is_continued ? end : at + 2;
        } else {
            at += scanner->quote ? scan_in_string(scanner, at) : scan_code(scanner, at);
        }
    }
    if (scanner->quote && strlen(scanner->quote) == 1 && !scanner->is_continued) {
        scanner->quote = NULL;
    }
}

PythonFile *python_file_parse(Arena *arena, const char *text) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    Scanner scanner = {arena, NEW(arena, PythonFile)};
    text += starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    while (*text) {
        const char *end = text + strcspn(text, LINE_ENDS);
        scan_line(&scanner, text, end);
        text = end + (end[0] == '\r' && end[1] == '\n') + (end[0] != '\0');
    }
    return scanner.file;
}

static bool could_run_in(const PythonStatement *statement, const char *function) {
    if (text_equal(function, "<lambda>")) {
        return statement->has_lambda;
    }
    if (text_equal(function, "<genexpr>") || ends_with(function, "comp>")) {
        return statement->has_loop;
    }
    return text_equal(function, statement->scope) ||
           (statement->defined && text_equal(function, statement->defined));
}

/* Valid UTF-8, without the blanks at the end of the line. */
static const char *clean_line(Arena *arena, const char *text) {
    const char *end = text + strcspn(text, LINE_ENDS);
    while (end > text && strchr(BLANKS, end[-1])) {
        end--;
    }
    CharVec valid = {0};
    for (const char *at = text;
         at < end && valid.count <= (size_t)UTF8_MAX_LENGTH * LONGEST_LINE;) {
        uint32_t character = utf8_next(&at, end);
        utf8_append(arena, &valid, character == '\t' ? ' ' : character);
    }
    VEC_PUSH(arena, &valid, '\0');
    return valid.items;
}

const char *python_line(Arena *arena, const PythonFile *file, uint32_t line, const char *function) {
    const Line *found = line > 0 && line <= file->lines.count ? &file->lines.items[line - 1] : NULL;
    if (!found || found->statement == NO_INDEX) {
        return NULL;
    }
    const PythonStatement *statement = &file->statements.items[found->statement];
    if (!could_run_in(statement, function)) {
        return NULL;
    }
    const char *text = clean_line(arena, found->text);
    if (statement->owner && text_equal(function, "forward") &&
        text_equal(statement->scope, function)) {
        text = arena_printf(arena, "[%s] %s", clean_line(arena, statement->owner), text);
    }
    return shorten(arena, text, LONGEST_LINE);
}
