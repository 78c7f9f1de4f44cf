/* The viewer and the glossary, as the build bundled them. Each ends in a NUL. */
#ifndef GYRE_VIEW_ASSETS_H
#define GYRE_VIEW_ASSETS_H

extern const char gyre_viewer_script[], gyre_viewer_style[], gyre_editor_script[], gyre_content[];

#endif
