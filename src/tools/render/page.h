/*
 * Text for a person: 80 columns, aligned, and coloured only if asked. Whatever is printed must
 * already be printable ASCII, as everything in our JSON is, so one octet is one column.
 */
#ifndef TOOLS_RENDER_PAGE_H
#define TOOLS_RENDER_PAGE_H

#include <stdio.h>

#include "util/text.h"

#define PAGE_WIDTH 80

enum style { STYLE_PLAIN, STYLE_HEADING, STYLE_GOOD, STYLE_WARNING, STYLE_BAD };

struct page {
	FILE *out;
	bool colour;
	size_t column;
};

void page_print(struct page *page, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
/* Moves to `column`, or prints one space if the line has reached it already. */
void page_tab(struct page *page, size_t column);
/* Prints at `column`. A text longer than `width` is cut and ends in '~'. */
void page_cell(struct page *page, size_t column, size_t width, enum style style, const char *text);
void page_newline(struct page *page);
/* Prints from column `indent`, wraps at spaces, and ends the line. */
void page_paragraph(struct page *page, size_t indent, enum style style, const char *text);

#endif
