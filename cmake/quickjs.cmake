# gyre links a copy of QuickJS's archive in which a few symbols are changed. src/js/engine/engine.h says
# what each is for.
find_program(NODE node REQUIRED)
find_path(QUICKJS_INCLUDE quickjs.h PATH_SUFFIXES quickjs REQUIRED)
find_library(QUICKJS_ARCHIVE libquickjs.a PATH_SUFFIXES quickjs REQUIRED)

# Functions that gyre defines in the engine's place.
set(replaced
  JS_DefinePropertyValue
  JS_EnqueueJob
  JS_GetException
  JS_Throw
  JS_ThrowInternalError
  rqsort
)
# Private functions that gyre calls or recognises.
set(exposed
  JS_DefineAutoInitProperty
  JS_GetIterator
  JS_IteratorClose
  JS_ThrowError
  __JS_EvalInternal
  async_func_resume
  get_prop_string
  js_TA_cmp_generic
  js_array_cmp_generic
  js_async_from_sync_iterator_close_wrap
  js_async_from_sync_iterator_unwrap
  js_async_function_resume
  js_closure
  js_create_iterator_result
  js_dynamic_import_job
  js_error_constructor
  js_error_toString
  js_finrec_constructor
  js_finrec_job
  js_finrec_register
  js_function_toString
  js_promise_resolve
  js_promise_resolve_function_finalizer
  js_promise_resolve_function_mark
  js_weakref_constructor
  js_weakref_deref
  opcode_info
  perform_promise_then
  promise_reaction_job
)
# Built-ins that gyre calls whatever script has done to them (src/js/engine/slots.h).
list(APPEND exposed
  get_date_string js_array_join
  js_array_buffer_constructor
  js_dataview_constructor
  js_map_constructor
  js_map_set
  js_object_constructor
  js_parseFloat
  js_parseInt
  js_regexp_constructor
  js_regexp_get_flag
  js_regexp_get_source
  js_symbol_for
)
# CALLER:CALLEE:NAME. That one call goes to gyre's function NAME.
set(diverted
  JS_CallInternal:JS_Throw:gyre_js_throw_from_script
  js_async_function_call:JS_NewPromiseCapability:gyre_js_new_async_promise
  js_json_parse:JS_ParseJSON:gyre_js_parse_json
  js_execute_sync_module:JS_PromiseResult:gyre_js_result_of_module
)
# With * for the caller, every use of a private function does (src/js/engine/watching.c).
set(watched
  JS_GetOwnPropertyNamesInternal:gyre_engine_list_keys
  JS_InstantiateFunctionListItem2:gyre_engine_fill_in
  js_copy_set:gyre_engine_copy_set
  js_map_forEach:gyre_engine_for_each_entry
  js_map_iterator_next:gyre_engine_next_entry
  js_promise_all_resolve_element:gyre_engine_fill_slot
)
list(TRANSFORM watched REPLACE ":.+" "" OUTPUT_VARIABLE wrapped)
list(TRANSFORM watched PREPEND *:)
list(APPEND exposed ${wrapped})
list(APPEND diverted ${watched})
list(TRANSFORM diverted REPLACE ".+:(.+)" "--add-symbol=\\1=0,global" OUTPUT_VARIABLE added)
list(TRANSFORM diverted REPLACE ".+:(.+):(.+)" "-Wl,--defsym=\\2=\\1" OUTPUT_VARIABLE undiverted)
list(TRANSFORM replaced PREPEND --weaken-symbol=)
list(TRANSFORM exposed PREPEND --globalize-symbol=)

set(engine ${PROJECT_BINARY_DIR}/libquickjs-hosted.a)
set(facts ${PROJECT_BINARY_DIR}/engine)
function(gyre_run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
endfunction()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ${QUICKJS_ARCHIVE} cmake/engine_facts.mjs cmake/divert_calls.mjs)
gyre_run(${NODE} cmake/engine_facts.mjs ${CMAKE_READELF} ${QUICKJS_ARCHIVE} ${facts}.h.new)
configure_file(${facts}.h.new ${facts}/engine_facts.h COPYONLY)
gyre_run(${CMAKE_OBJCOPY} --strip-debug ${added} ${QUICKJS_ARCHIVE} ${engine})
gyre_run(${NODE} cmake/divert_calls.mjs ${engine} ${diverted})
gyre_run(${CMAKE_OBJCOPY} ${replaced} ${exposed} --redefine-sym gettimeofday=gyre_js_gettimeofday
  ${engine})

try_run(probe_status probe_built SOURCES ${CMAKE_CURRENT_LIST_DIR}/job_probe.c NO_CACHE
  CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${QUICKJS_INCLUDE} LINK_LIBRARIES ${engine} m pthread
  LINK_OPTIONS ${undiverted} COMPILE_OUTPUT_VARIABLE probe_log)
if(NOT probe_built)
  message(FATAL_ERROR "Cannot link against ${QUICKJS_ARCHIVE}:\n${probe_log}")
elseif(NOT probe_status EQUAL 0)
  message(FATAL_ERROR "${QUICKJS_ARCHIVE} queues promise jobs without calling JS_EnqueueJob, so "
    "gyre's loop cannot own the microtask queue. Use the build named in environment.yml.")
endif()

add_library(quickjs INTERFACE)
target_include_directories(quickjs SYSTEM INTERFACE ${QUICKJS_INCLUDE} ${facts})
target_link_libraries(quickjs INTERFACE ${engine} m pthread)
