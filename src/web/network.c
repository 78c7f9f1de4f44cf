#include "web/network.h"

void gyre_web_install_network(JSContext *ctx) {}
