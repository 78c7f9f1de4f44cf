#include "check/report.h"
void gyre_report_write(gyre_text *out, const gyre_search *search, const char *run_command) { gyre_text_add_string(out, gyre_verdict_name(search->verdict)); }
