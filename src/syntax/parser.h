#ifndef GYRE_SYNTAX_PARSER_H
#define GYRE_SYNTAX_PARSER_H

#include <tree_sitter/api.h>

/* The tree's memory comes from gyre_malloc_or_exit. Free it with ts_tree_delete. NULL if the
 * parser was lost, at about the offset `*understood`, which may be left out. */
TSTree *gyre_parse(const TSLanguage *language, const char *text, size_t length, size_t *understood);

#endif
