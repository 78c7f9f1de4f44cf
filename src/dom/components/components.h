/* Custom elements and shadow roots, as script sees them. */
#ifndef GYRE_DOM_COMPONENTS_COMPONENTS_H
#define GYRE_DOM_COMPONENTS_COMPONENTS_H

#include "dom/html/elements.h"
#include "dom/tree/reactions.h"
#include "dom/tree/shadows.h"

/* registry.c */
void gyre_install_registry(JSContext *ctx);
/* HTML, #look-up-a-custom-element-definition. `is` may be NULL. */
gyre_definition *gyre_find_definition(const gyre_document *document, gyre_qname name,
                                      const char *is);
gyre_definition *gyre_definition_of_class(JSContext *ctx, JSValueConst constructor);

#endif
