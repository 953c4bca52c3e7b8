/* Well-typed CEL from any bytes. Damaged text rarely has the types that the functions ask for. */
#ifndef TESTS_FUZZ_CEL_FORMS_H
#define TESTS_FUZZ_CEL_FORMS_H

#include "base/arena.h"

/* Each byte chooses a form. The expression may use `object`, `u` and `m`. */
const char *cel_forms_compose(const char *choices, struct arena *arena);

#endif
