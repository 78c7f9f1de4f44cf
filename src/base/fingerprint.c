#include "base/fingerprint.h"

#include <string.h>

void gyre_digest_add_bytes(gyre_digest *to, const void *bytes, size_t size) {
    const unsigned char *at = bytes, *end = at + size;
    gyre_digest digest = *to;
    uint64_t word;
    gyre_digest_add(&digest, size);
    for (; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        gyre_digest_add(&digest, word);
    }
    for (word = 0; at < end; at++) word = word << 8 | *at;
    gyre_digest_add(&digest, word);
    *to = digest;
}
