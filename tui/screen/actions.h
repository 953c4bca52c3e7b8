/* What keys do. */
#ifndef TUI_ACTIONS_H
#define TUI_ACTIONS_H

#include "screen/screen.h"

void actions_press(struct screen *screen, int key);

#endif
