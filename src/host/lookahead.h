/* Tells a program that is only long from one that never ends. */
#ifndef GYRE_HOST_LOOKAHEAD_H
#define GYRE_HOST_LOOKAHEAD_H

#include "host/world.h"
#include "js/guard.h"

/* For a run that has met the default horizon. A silent copy of the process goes on for a while in
 * the usual order. If the program ends or fails there, this moves the horizon past that moment, and
 * returns true. */
bool gyre_look_ahead(gyre_loop *loop, const gyre_guard *guard, const gyre_program *program,
                     const gyre_world_hooks *hooks);

#endif
