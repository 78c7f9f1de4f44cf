#include "web/loading/sha2.h"

#include <string.h>

/* The fractions of the first primes' cube roots and square roots. SHA-256 takes their top halves.
 */
static const uint64_t cube_roots[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};
static const uint64_t square_roots[16] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
    0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939,
    0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4};

typedef struct {
    size_t word_bytes, rounds;
    unsigned turns[4][3]; /* For the two small sigmas, and then the two capital ones. */
} variant;

static const variant narrow = {4, 64, {{7, 18, 3}, {17, 19, 10}, {2, 13, 22}, {6, 11, 25}}},
                     wide = {8, 80, {{1, 8, 7}, {19, 61, 6}, {28, 34, 39}, {14, 18, 41}}};

/* A narrow word may have rubbish above its 32 bits, which sums never carry down. */
static uint64_t sigma(const variant *kind, size_t which, uint64_t word) {
    size_t bits = 8 * kind->word_bytes;
    word &= UINT64_MAX >> (64 - bits);
    uint64_t result = 0;
    for (size_t i = 0; i < 3; i++) {
        unsigned by = kind->turns[which][i];
        bool only_shifts = which < 2 && i == 2;
        result ^= word >> by | (only_shifts ? 0 : word << (bits - by));
    }
    return result;
}

static void absorb(const variant *kind, uint64_t state[8], const uint8_t *block) {
    uint64_t words[80] = {0}, v[8];
    for (size_t i = 0; i < 16 * kind->word_bytes; i++)
        words[i / kind->word_bytes] = words[i / kind->word_bytes] << 8 | block[i];
    memcpy(v, state, sizeof v);
    for (size_t t = 0; t < kind->rounds; t++) {
        if (t >= 16)
            words[t] = sigma(kind, 1, words[t - 2]) + words[t - 7] + sigma(kind, 0, words[t - 15]) +
                       words[t - 16];
        uint64_t choice = (v[4] & v[5]) ^ (~v[4] & v[6]);
        uint64_t majority = (v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]);
        uint64_t sum = v[7] + sigma(kind, 3, v[4]) + choice + words[t] +
                       (cube_roots[t] >> (64 - 8 * kind->word_bytes));
        memmove(v + 1, v, 7 * sizeof *v);
        v[4] += sum;
        v[0] = sum + sigma(kind, 2, v[1]) + majority;
    }
    for (size_t i = 0; i < 8; i++) state[i] += v[i];
}

void gyre_sha2(unsigned bits, const char *bytes, size_t length,
               uint8_t digest[GYRE_LONGEST_DIGEST]) {
    const variant *kind = bits == 256 ? &narrow : &wide;
    size_t word = kind->word_bytes, block = 16 * word, rest = length % block;
    uint64_t state[8];
    for (size_t i = 0; i < 8; i++)
        state[i] = square_roots[bits == 384 ? i + 8 : i] >> (64 - 8 * word);
    for (size_t at = 0; at < length - rest; at += block)
        absorb(kind, state, (const uint8_t *)bytes + at);

    uint8_t tail[256] = {0};
    size_t end = rest + 1 + 2 * word > block ? 2 * block : block;
    memcpy(tail, bytes + length - rest, rest);
    tail[rest] = 0x80;
    for (size_t i = 0; i < 8; i++) tail[end - 1 - i] = (uint8_t)((uint64_t)length * 8 >> 8 * i);
    for (size_t at = 0; at < end; at += block) absorb(kind, state, tail + at);
    for (size_t i = 0; i < bits / 8; i++)
        digest[i] = (uint8_t)(state[i / word] >> 8 * (word - 1 - i % word));
}
