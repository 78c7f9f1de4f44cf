#include "view/assets.h"

#define EMBED(name, file) \
    __asm__(".pushsection .rodata\n.global " #name "\n" #name ":\n.incbin \"" GYRE_ASSETS file \
            "\"\n.byte 0\n.popsection")

EMBED(gyre_viewer_script, "viewer.js");
EMBED(gyre_viewer_style, "viewer.css");
EMBED(gyre_editor_script, "editor.js");
EMBED(gyre_content, "content.json");
