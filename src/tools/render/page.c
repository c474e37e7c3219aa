#include "tools/render/page.h"

static void put_styled(struct page *page, enum style style, const char *text, size_t len)
{
	static const char *const codes[] = {
		[STYLE_HEADING] = "1",
		[STYLE_GOOD] = "32",
		[STYLE_WARNING] = "33",
		[STYLE_BAD] = "1;31",
	};
	bool styled = page->colour && style != STYLE_PLAIN;

	if (styled)
		fprintf(page->out, "\033[%sm", codes[style]);
	fwrite(text, 1, len, page->out);
	if (styled)
		fputs("\033[0m", page->out);
	page->column += len;
}

void page_print(struct page *page, enum style style, const char *format, ...)
{
	struct text text = { 0 };
	va_list args;

	va_start(args, format);
	text_addv(&text, format, args);
	va_end(args);
	put_styled(page, style, text.s, text.len);
}

void page_tab(struct page *page, size_t column)
{
	size_t spaces = column > page->column ? column - page->column : page->column > 0;

	page_print(page, STYLE_PLAIN, "%*s", (int)spaces, "");
}

void page_cell(struct page *page, size_t column, size_t width, enum style style, const char *text)
{
	page_tab(page, column);
	if (strlen(text) > width)
		page_print(page, style, "%.*s~", (int)width - 1, text);
	else
		put_styled(page, style, text, strlen(text));
}

void page_newline(struct page *page)
{
	fputc('\n', page->out);
	page->column = 0;
}

/* Breaks at the last space that fits, or in mid-word if there is none. */
static size_t line_length(const char *text, size_t room)
{
	size_t len = strnlen(text, room + 1);

	if (len <= room)
		return len;
	for (len = room; len > 0; len--) {
		if (text[len] == ' ')
			return len;
	}
	return room;
}

void page_paragraph(struct page *page, size_t indent, enum style style, const char *text)
{
	if (page->column > PAGE_WIDTH / 2)
		page_newline(page);
	do {
		size_t len;

		if (*text)
			page_tab(page, indent);
		len = line_length(text, PAGE_WIDTH - page->column);
		put_styled(page, style, text, len);
		page_newline(page);
		text += len + strspn(text + len, " ");
	} while (*text);
}
