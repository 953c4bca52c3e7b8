/* Copying through the terminal (OSC 52), which also works over SSH. */
#ifndef TUI_CLIPBOARD_H
#define TUI_CLIPBOARD_H

#include "sandaudit/text.h"

void clipboard_copy(const struct sa_buffer *text);

#endif
