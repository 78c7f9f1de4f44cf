/* Fails the build if a field that gyre uses is not where the engine's debug information has it. */
#include "js/engine/mirrors.h"

#define CHECK(holds, ours, theirs) \
    _Static_assert(holds, \
                   "gyre's " ours " does not match the engine's " theirs "; see docs/engine.md")
/* An array is checked by its first item. */
#define FIELD(type, field, member) \
    CHECK(offsetof(type, field) == ENGINE_AT_##member && \
              sizeof(__typeof__(((type *)0)->field)) == ENGINE_SIZE_##member, \
          #type "." #field, #member)
#define BITS(type, field, member) \
    CHECK(offsetof(type, field) == ENGINE_BIT_##member / 8, #type "." #field, #member)
#define SIZE(type, structure) CHECK(sizeof(type) == ENGINE_SIZE_##structure, #type, #structure)

FIELD(engine_header, references, JSGCObjectHeader__ref_count);
FIELD(gyre_engine_link, previous, list_head__prev);
FIELD(gyre_engine_link, next, list_head__next);
FIELD(gyre_engine_frame, caller, JSStackFrame__prev_frame);
FIELD(gyre_engine_frame, function, JSStackFrame__cur_func);
FIELD(gyre_engine_frame, arguments, JSStackFrame__arg_buf);
FIELD(gyre_engine_frame, variables, JSStackFrame__var_buf);
FIELD(gyre_engine_frame, pc, JSStackFrame__cur_pc);
FIELD(gyre_engine_frame, argument_count, JSStackFrame__arg_count);
FIELD(gyre_engine_frame, mode, JSStackFrame__js_mode);
FIELD(gyre_engine_frame, stack_top, JSStackFrame__cur_sp);
FIELD(gyre_engine_coroutine, header, JSAsyncFunctionState__header);
FIELD(gyre_engine_coroutine, throws, JSAsyncFunctionState__throw_flag);
FIELD(gyre_engine_coroutine, finished, JSAsyncFunctionState__is_completed);
FIELD(gyre_engine_coroutine, resolvers[0], JSAsyncFunctionState__resolving_funcs);
FIELD(gyre_engine_coroutine, frame, JSAsyncFunctionState__frame);
FIELD(engine_runtime, atoms, JSRuntime__atom_array);
FIELD(engine_runtime, stack_top, JSRuntime__stack_top);
FIELD(engine_runtime, exception, JSRuntime__current_exception);
BITS(engine_runtime, is_uncatchable, JSRuntime__current_exception_is_uncatchable);
FIELD(engine_runtime, frame, JSRuntime__current_stack_frame);
FIELD(engine_context, runtime, JSContext__rt);
FIELD(engine_context, promise_constructor, JSContext__promise_ctor);
FIELD(engine_context, error_prototypes[0], JSContext__native_error_proto);
FIELD(engine_context, interrupt_counter, JSContext__interrupt_counter);
FIELD(engine_context, compiler, JSContext__eval_internal);
BITS(engine_bytecode, kind_flags, JSFunctionBytecode__is_derived_class_constructor);
BITS(engine_bytecode, kind_flags, JSFunctionBytecode__func_kind);
BITS(engine_bytecode, debug_flags, JSFunctionBytecode__has_debug);
FIELD(engine_bytecode, code, JSFunctionBytecode__byte_code_buf);
FIELD(engine_bytecode, code_length, JSFunctionBytecode__byte_code_len);
FIELD(engine_bytecode, variable_count, JSFunctionBytecode__var_count);
FIELD(engine_bytecode, stack_size, JSFunctionBytecode__stack_size);
FIELD(engine_bytecode, realm, JSFunctionBytecode__realm);
FIELD(engine_bytecode, file, JSFunctionBytecode__debug__filename);
FIELD(engine_bytecode, text_length, JSFunctionBytecode__debug__source_len);
FIELD(engine_bytecode, places_length, JSFunctionBytecode__debug__pc2line_len);
FIELD(engine_bytecode, places, JSFunctionBytecode__debug__pc2line_buf);
FIELD(engine_bytecode, text, JSFunctionBytecode__debug__source);
FIELD(engine_view, buffer, JSTypedArray__buffer);
FIELD(engine_view, offset, JSTypedArray__offset);
FIELD(engine_view, length, JSTypedArray__length);
FIELD(engine_view, tracks_length, JSTypedArray__track_rab);
FIELD(engine_buffer, length, JSArrayBuffer__byte_length);
FIELD(engine_buffer, max_length, JSArrayBuffer__max_byte_length);
FIELD(engine_buffer, detached, JSArrayBuffer__detached);
FIELD(engine_buffer, bytes, JSArrayBuffer__data);
BITS(engine_entry, deleted, JSMapRecord__empty);
FIELD(engine_entry, link, JSMapRecord__link);
FIELD(engine_entry, key, JSMapRecord__key);
FIELD(engine_entry, value, JSMapRecord__value);
FIELD(engine_map, entries, JSMapState__records);
FIELD(engine_map, count, JSMapState__record_count);
FIELD(engine_iterator, collection, JSMapIteratorData__obj);
FIELD(engine_iterator, kind, JSMapIteratorData__kind);
FIELD(engine_iterator, last, JSMapIteratorData__cur_record);
FIELD(engine_proxy, target, JSProxyData__target);
FIELD(engine_proxy, handler, JSProxyData__handler);
FIELD(engine_proxy, is_revoked, JSProxyData__is_revoked);
BITS(engine_object, header.flags, JSObject__fast_array);
FIELD(engine_object, header.class_id, JSObject__class_id);
FIELD(engine_object, primitive, JSObject__u__object_data);
FIELD(engine_object, pattern, JSObject__u__regexp__pattern);
FIELD(engine_object, bytecode, JSObject__u__func__function_bytecode);
FIELD(engine_object, dense.count, JSObject__u__array__count);
FIELD(engine_object, native.body, JSObject__u__cfunc__c_function);
FIELD(engine_resolver, promise, JSPromiseFunctionData__promise);
FIELD(engine_resolver, pair, JSPromiseFunctionData__presolved);
FIELD(engine_resolver_pair, is_used, JSPromiseFunctionDataResolved__already_resolved);
FIELD(engine_object, resolver.data, JSObject__u__promise_function_data);
FIELD(engine_sorting, ctx, array_sort_context__ctx);
FIELD(engine_sorting, has_failed, array_sort_context__exception);
FIELD(engine_sorting, has_function, array_sort_context__has_method);
FIELD(engine_sorting, function, array_sort_context__method);
FIELD(gyre_engine_sync_iterator, object, JSAsyncFromSyncIteratorData__sync_iter);
FIELD(gyre_engine_sync_iterator, next, JSAsyncFromSyncIteratorData__next_method);
FIELD(gyre_engine_request, link, JSAsyncGeneratorRequest__link);
FIELD(gyre_engine_request, kind, JSAsyncGeneratorRequest__completion_type);
FIELD(gyre_engine_request, value, JSAsyncGeneratorRequest__result);
FIELD(gyre_engine_request, promise, JSAsyncGeneratorRequest__promise);
FIELD(gyre_engine_request, resolvers[0], JSAsyncGeneratorRequest__resolving_funcs);
FIELD(gyre_engine_generator, object, JSAsyncGeneratorData__generator);
FIELD(gyre_engine_generator, state, JSAsyncGeneratorData__state);
FIELD(gyre_engine_generator, body, JSAsyncGeneratorData__func_state);
FIELD(gyre_engine_generator, requests, JSAsyncGeneratorData__queue);
FIELD(gyre_engine_frame, captured, JSStackFrame__var_refs);
FIELD(gyre_engine_coroutine, self, JSAsyncFunctionState__this_val);
FIELD(gyre_engine_coroutine, argument_count, JSAsyncFunctionState__argc);
FIELD(engine_runtime, atom_hash, JSRuntime__atom_hash);
FIELD(engine_bytecode, argument_count, JSFunctionBytecode__arg_count);
FIELD(engine_bytecode, captured_count, JSFunctionBytecode__var_ref_count);
FIELD(engine_entry, references, JSMapRecord__ref_count);
FIELD(engine_map, is_weak, JSMapState__is_weak);
FIELD(engine_object, weak_references, JSObject__weakref_count);
FIELD(engine_object, shape, JSObject__shape);
FIELD(engine_object, properties, JSObject__prop);
FIELD(engine_object, dense.items, JSObject__u__array__u__values);
FIELD(engine_object, closure.variables, JSObject__u__func__var_refs);
FIELD(engine_object, closure.home, JSObject__u__func__home_object);
FIELD(engine_string, next_or_number, JSString__hash_next);
FIELD(engine_string, text[0], JSString__u__str8);
CHECK(ENGINE_BIT_JSString__len == 32 && ENGINE_BIT_JSString__is_wide_char == 63 &&
          ENGINE_BIT_JSString__hash == 64 && ENGINE_BIT_JSString__atom_type == 94,
      "engine_string", "JSString");
FIELD(engine_key, atom, JSShapeProperty__atom);
CHECK(ENGINE_BIT_JSShapeProperty__flags == 26, "engine_key", "JSShapeProperty");
FIELD(engine_shape, is_shared, JSShape__is_hashed);
FIELD(engine_shape, count, JSShape__prop_count);
FIELD(engine_shape, next_in_bucket, JSShape__shape_hash_next);
FIELD(engine_shape, prototype, JSShape__proto);
FIELD(engine_shape, keys[0], JSShape__prop);
FIELD(engine_variable, place, JSVarRef__pvalue);
FIELD(engine_variable, value, JSVarRef__value);
FIELD(engine_promise, state, JSPromiseData__promise_state);
FIELD(engine_promise, reactions[0], JSPromiseData__promise_reactions);
FIELD(engine_promise, is_handled, JSPromiseData__is_handled);
FIELD(engine_promise, result, JSPromiseData__promise_result);
FIELD(engine_reaction, resolvers[0], JSPromiseReactionData__resolving_funcs);
FIELD(engine_reaction, handler, JSPromiseReactionData__handler);
FIELD(engine_data_function, count, JSCFunctionDataRecord__data_len);
FIELD(engine_data_function, magic, JSCFunctionDataRecord__magic);
FIELD(engine_data_function, data[0], JSCFunctionDataRecord__data);
/* A fingerprint reads these field by field, so they must have no others. */
SIZE(gyre_engine_coroutine, JSAsyncFunctionState);
SIZE(engine_variable, JSVarRef);
SIZE(engine_promise, JSPromiseData);
SIZE(engine_reaction, JSPromiseReactionData);
SIZE(engine_entry, JSMapRecord);
SIZE(gyre_engine_frame, JSStackFrame);
SIZE(gyre_engine_request, JSAsyncGeneratorRequest);
CHECK(sizeof(engine_object) <= ENGINE_SIZE_JSObject, "engine_object", "JSObject");
