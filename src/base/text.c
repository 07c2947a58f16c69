#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void sm_text_append(sm_text *text, const char *characters, size_t count)
{
    sm_vector_append(text, characters, count);
    sm_vector_push(text, '\0');
    text->count--;
}

void sm_text_add(sm_text *text, const char *string)
{
    sm_text_append(text, string, strlen(string));
}

void sm_text_format(sm_text *text, const char *format, ...)
{
    va_list arguments;
    for (size_t length = 0;;) {
        sm_vector_reserve(text, text->count + length + 1);
        size_t room = text->capacity - text->count;
        va_start(arguments, format);
        length = (size_t)vsnprintf(text->items + text->count, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            text->count += (uint32_t)length;
            return;
        }
    }
}

void sm_text_add_shell_word(sm_text *text, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    if (*word && !word[strspn(word, plain)]) {
        sm_text_add(text, word);
        return;
    }
    sm_text_add(text, "'");
    for (; *word; word++) {
        if (*word == '\'')
            sm_text_add(text, "'\\''");
        else
            sm_text_append(text, word, 1);
    }
    sm_text_add(text, "'");
}

bool sm_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool sm_ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

const char *sm_choice_at(const char *choices, uint32_t position)
{
    for (; position && choices; position--)
        if ((choices = strchr(choices, '|')))
            choices++;
    return choices;
}

bool sm_find_choice(const char *choices, const char *word, size_t length, uint32_t *position)
{
    const char *choice;
    for (*position = 0; (choice = sm_choice_at(choices, *position)); ++*position)
        if (strcspn(choice, "|") == length && strncmp(choice, word, length) == 0)
            return true;
    return false;
}

size_t sm_byte_order_mark_size(const void *data, size_t size)
{
    return size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}
