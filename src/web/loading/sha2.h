/* FIPS 180-4: the hashes that Subresource Integrity names. */
#ifndef GYRE_WEB_LOADING_SHA2_H
#define GYRE_WEB_LOADING_SHA2_H

#include "base/base.h"

enum { GYRE_LONGEST_DIGEST = 64 };

/* `bits` is 256, 384 or 512, and the digest is that long. */
void gyre_sha2(unsigned bits, const char *bytes, size_t length,
               uint8_t digest[GYRE_LONGEST_DIGEST]);

#endif
