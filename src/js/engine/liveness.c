/* Which arguments and variables of a paused function its code could still use. */
#include "js/engine/reading.h"

#define OP(name) ENGINE_OP_##name
#define FORMAT(name) ENGINE_OP_FMT_##name

extern const uint8_t opcode_info[][ENGINE_SIZE_JSOpCode];

static int32_t operand(const uint8_t *at, size_t size) {
    int32_t wide;
    int16_t narrow;
    if (size == sizeof wide) return memcpy(&wide, at, size), wide;
    return size == sizeof narrow ? (memcpy(&narrow, at, size), narrow) : (int8_t)*at;
}

static bool may_go_back(const uint8_t *at, unsigned format) {
    switch (format) {
    case FORMAT(label8): return operand(at + 1, 1) < 0;
    case FORMAT(label16): return operand(at + 1, 2) < 0;
    case FORMAT(label):
    case FORMAT(label_u16): return operand(at + 1, 4) < 0;
    case FORMAT(atom_label_u8):
    case FORMAT(atom_label_u16): return true;
    default: return *at == OP(ret);
    }
}

/* Arguments come first, then variables. -1 if the instruction names neither. */
static int slot_of(const engine_bytecode *code, const uint8_t *at, unsigned format) {
    enum { SHORT_FORMS = 4 };
    switch (format) {
    case FORMAT(arg): return (uint16_t)operand(at + 1, 2);
    case FORMAT(none_arg): return (*at - OP(get_arg0)) % SHORT_FORMS;
    case FORMAT(loc): return code->argument_count + (uint16_t)operand(at + 1, 2);
    case FORMAT(loc8): return code->argument_count + at[1];
    case FORMAT(none_loc): return code->argument_count + (*at - OP(get_loc0)) % SHORT_FORMS;
    default: return -1;
    }
}

/* A closure, `arguments` or `eval` can reach a slot only if the compiler has marked it so. */
static uint64_t captured_slots(const engine_bytecode *code, int count) {
    uint64_t captured = 0;
    const char *slots = AT(const char *const, code, JSFunctionBytecode__vardefs);
    for (int i = 0; i < count; i++)
        captured |= (uint64_t)BITS_AT(slots + (size_t)i * ENGINE_SIZE_JSBytecodeVarDef,
                                      JSBytecodeVarDef__is_captured, 1)
                    << i;
    return captured;
}

/* A `catch` lies after its `try`. Where a jump leads back, all the code counts as still to come. */
uint64_t gyre_contents_live_slots(const engine_bytecode *code, const uint8_t *next) {
    int count = GYRE_MIN(code->argument_count + code->variable_count, 64);
    if (next == code->code || !AT(const void *const, code, JSFunctionBytecode__vardefs))
        return UINT64_MAX;
    uint64_t named = 0, named_later = 0;
    bool goes_back = false;
    for (const uint8_t *at = code->code; at < code->code + code->code_length;) {
        const uint8_t *info =
            opcode_info[*at + (*at >= OP(TEMP_START) ? OP(TEMP_END) - OP(TEMP_START) : 0)];
        unsigned format = info[ENGINE_AT_JSOpCode__fmt];
        if (*at == OP(make_loc_ref) || *at == OP(make_arg_ref)) return UINT64_MAX;
        int slot = slot_of(code, at, format);
        uint64_t bit = slot >= 0 && slot < count ? (uint64_t)1 << slot : 0;
        named |= bit;
        named_later |= at >= next ? bit : 0;
        goes_back |= (at >= next || *at == OP(catch)) && may_go_back(at, format);
        at += info[ENGINE_AT_JSOpCode__size];
    }
    return (goes_back ? named : named_later) | captured_slots(code, count);
}
