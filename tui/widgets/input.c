#include "widgets/input.h"

#include <curses.h>
#include <limits.h>
#include <wchar.h>
#include <wctype.h>

static int translate_function_key(wint_t code)
{
    static const struct {
        wint_t code;
        int key;
    } keys[] = {
        {KEY_ENTER, PRESS_ENTER},   {KEY_BACKSPACE, PRESS_BACKSPACE},
        {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},
        {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},     {KEY_END, PRESS_END},
        {KEY_LEFT, PRESS_LEFT},     {KEY_RIGHT, PRESS_RIGHT},
        {KEY_BTAB, PRESS_BACK_TAB},
    };
    for (size_t i = 0; i < SA_COUNT(keys); i++)
        if (keys[i].code == code)
            return keys[i].key;
    return PRESS_OTHER;
}

bool input_read(int *key)
{
    wint_t code = 0;
    int kind = KEY_CODE_YES;
    do
        kind = get_wch(&code);
    while (kind == KEY_CODE_YES && code == KEY_RESIZE);
    if (kind == KEY_CODE_YES)
        *key = translate_function_key(code);
    else if (code == '\r')
        *key = PRESS_ENTER;
    else
        *key = code == CONTROL('h') ? PRESS_BACKSPACE : (int)code;
    return kind != ERR;
}

static void erase_character(struct sa_buffer *text)
{
    size_t length = text->length;
    while (length && ((unsigned char)text->data[--length] & 0xc0) == 0x80)
        continue;
    sa_buffer_truncate(text, length);
}

static void erase_word(struct sa_buffer *text)
{
    size_t length = text->length;
    while (length && text->data[length - 1] == ' ')
        length--;
    while (length && text->data[length - 1] != ' ')
        length--;
    sa_buffer_truncate(text, length);
}

static bool type_character(struct sa_buffer *text, int key)
{
    char bytes[MB_LEN_MAX];
    mbstate_t state = {0};
    size_t length = key < PRESS_OTHER && iswprint((wint_t)key) ? wcrtomb(bytes, (wchar_t)key, &state) : (size_t)-1;
    if (length == (size_t)-1)
        return false;
    sa_buffer_add_bytes(text, bytes, length);
    return true;
}

bool input_edit(struct sa_buffer *text, int key)
{
    if (key == PRESS_BACKSPACE)
        erase_character(text);
    else if (key == CONTROL('w'))
        erase_word(text);
    else if (key == CONTROL('u'))
        sa_buffer_truncate(text, 0);
    else
        return type_character(text, key);
    return true;
}
