/* Files of this folder that the build embeds. */
#ifndef PROVING_TEXTS_H
#define PROVING_TEXTS_H

extern const char probe_script[];
extern const char scaffold_template[];

#endif
