/* Keeps this process's memory out of its children's figures. Linux starts the peak of a program at
 * that of the process which started it. Whoever starts a program to be measured calls it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** This process's peak, in bytes. */
uint64_t own_memory_peak(void);

/** Whether the peak is well above what it was at the first call, which comes as the first program
 *  starts. A process that only starts programs stays below that, and need never shed. */
bool own_memory_has_grown(void);

/** Makes that true until the next shedding, for growth that the kernel's count may not show yet. */
void own_memory_note_growth(void);

/** Lets go of the pages of its code, which come back as they are needed, and has the peak start
 *  anew from what is left. It takes some tenths of a millisecond. */
void own_memory_shed(void);
