#include "hunt/html.h"

#include <string.h>

/* Gives its length in bytes, or 0 if it is not valid UTF-8. */
static size_t decode(const uint8_t *bytes, size_t size, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t first = bytes[0];
    size_t length = first < 0x80 ? 1 : first < 0xc0 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    if (!length || length > size || first >= 0xf8)
        return 0;
    uint32_t c = length == 1 ? first : first & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        c = c << 6 | (bytes[i] & 0x3fu);
    }
    *character = c;
    bool is_surrogate = c >= 0xd800 && c <= 0xdfff;
    return c < least[length] || c > 0x10ffff || is_surrogate ? 0 : length;
}

static bool is_control(uint32_t c)
{
    return (c < ' ' && c != '\n' && c != '\t') || (c >= 0x7f && c <= 0x9f) || c == 0x61c ||
           c == 0x200e || c == 0x200f || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

static void append(sm_text *html, const char *text, size_t size, const char *markup)
{
    for (size_t at = 0; at < size;) {
        uint32_t c = 0;
        size_t length = decode((const uint8_t *)text + at, size - at, &c);
        if (!length || (length == 1 && is_control(c)))
            sm_text_format(html, "\\x%02x", (uint8_t)text[at]);
        else if (is_control(c))
            sm_text_format(html, "\\u%04x", c);
        else if (length == 1 && strchr(markup, text[at]))
            sm_text_format(html, "&#%u;", c);
        else
            sm_text_append(html, text + at, length);
        at += SM_MAX(length, 1);
    }
}

void sm_append_legibly(sm_text *plain, const char *text, size_t size)
{
    append(plain, text, size, "");
}

void sm_html_append(sm_text *html, const char *text, size_t size)
{
    append(html, text, size, "&<>\"'");
}

void sm_html_add(sm_text *html, const char *string)
{
    sm_html_append(html, string, strlen(string));
}

void sm_html_add_base64(sm_text *html, const sm_bytes *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (uint32_t at = 0; at < bytes->count; at += 3) {
        uint32_t size = SM_MIN(bytes->count - at, 3), group = 0;
        for (uint32_t i = 0; i < size; i++)
            group |= (uint32_t)bytes->items[at + i] << (16 - 8 * i);
        for (uint32_t i = 0; i < 4; i++)
            sm_text_append(html, i <= size ? &digits[group >> (18 - 6 * i) & 63] : "=", 1);
    }
}
