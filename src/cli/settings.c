#include "cli/settings.h"

#include "cli/help.h"
#include "live/process/packages.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static gyre_allocator *const memory = &gyre_malloc_or_exit;

#define WITH_SETTINGS (COMMAND_RUN | COMMAND_CHECK | COMMAND_VIEW | COMMAND_COMPARE | COMMAND_TEST)

typedef struct {
    cli_settings *settings;
    command_set command;
    char **given; /* The rest of the command line. */
    gyre_data data;
    char folder[PATH_MAX], here[PATH_MAX];
    JSValueConst shared, own; /* The key's value, and the command's section of it. */
    bool is_live;
} reader;

/* The nearest package.json that has the key, up to the root of the repository. */
static bool find_settings(reader *self, bool *is_broken) {
    if (!getcwd(self->here, sizeof self->here)) return false;
    memcpy(self->folder, self->here, sizeof self->folder);
    for (char path[PATH_MAX + 16];; *strrchr(self->folder, '/') = '\0') {
        gyre_text json = {memory};
        snprintf(path, sizeof path, "%s/package.json", self->folder);
        gyre_live_add_file(&json, path);
        bool may_have_key = strstr(gyre_text_string(&json), "\"gyre\"");
        gyre_text_free(&json);
        if (may_have_key) {
            gyre_live_read_json(&self->data, path);
            *is_broken = !JS_IsObject(self->data.root) && !cli_refuse("%s is not valid JSON", path);
            self->shared = gyre_data_get(&self->data, self->data.root, "gyre");
            if (!JS_IsUndefined(self->shared)) return true;
            gyre_data_free(&self->data);
        }
        snprintf(path, sizeof path, "%s/.git", self->folder);
        if (*is_broken || !access(path, F_OK) || !strchr(self->folder, '/')) return false;
    }
}

/* A package may be a stranger's, so it can name nothing outside itself. */
static bool add_path(const reader *self, gyre_text *out, const char *name, const char *value) {
    gyre_text whole = {memory};
    char real[PATH_MAX];
    gyre_text_format(&whole, "%s/%s/", self->folder, value);
    bool is_inside = *value != '/' && !strstr(whole.bytes + strlen(self->folder), "/../");
    while (!realpath(whole.bytes, real) && strchr(whole.bytes, '/'))
        *strrchr(whole.bytes, '/') = '\0';
    gyre_text_free(&whole);
    if (!is_inside || !gyre_live_is_under(real, self->folder))
        return cli_refuse("\"%s\" names %s, which is outside the package; give it as --%s", name,
                          value, name);
    for (const char *at = self->here + strlen(self->folder); *at; at++)
        if (*at == '/' && at[1]) gyre_text_add_string(out, "../");
    gyre_text_add_string(out, value);
    return true;
}

static bool add_value(reader *self, const cli_setting *setting, JSValueConst value, bool applies) {
    JSContext *ctx = self->data.ctx;
    if (setting->is_flag ? !JS_IsBool(value) : !JS_IsString(value) && !JS_IsNumber(value))
        return cli_refuse("\"%s\" takes %s", setting->name,
                          setting->is_flag ? "true or false" : "a string or a number");
    gyre_text word = {memory};
    const char *text = JS_ToCString(ctx, value);
    const char *path =
        strchr(setting->value, '=') && strchr(text, '=') ? strchr(text, '=') + 1 : text;
    gyre_text_format(&word, "--%s%s", setting->name, setting->is_flag ? "" : "=");
    gyre_text_add(&word, text, (size_t)(path - text));
    bool is_valid = setting->is_path ? add_path(self, &word, setting->name, path)
                                     : cli_setting_takes(setting, text);
    if (!setting->is_flag && !setting->is_path) gyre_text_add_string(&word, text);
    JS_FreeCString(ctx, text);
    if (is_valid && applies && (!setting->is_flag || JS_ToBool(ctx, value))) {
        GYRE_PUSH(memory, &self->settings->argv, word.bytes);
        self->settings->added++;
    } else {
        gyre_text_free(&word);
    }
    return is_valid;
}

/* The command line wins, also where it says the same thing in other words. */
static bool is_overruled(const reader *self, const char *name) {
    static const char *const rivals[][2] = {
        {"reporter", "json"}, {"strict", "late"}, {"strict", "latency"}};
    for (size_t i = 0; i < GYRE_COUNT(rivals); i++)
        for (int side = 0; side < 2; side++)
            if (!strcmp(name, rivals[i][side]) && cli_given_value(self->given, rivals[i][!side]))
                return true;
    return cli_given_value(self->given, name);
}

static bool read_section(reader *self, JSValueConst section, const cli_command *owner);

static bool read_key(reader *self, JSValueConst section, const cli_command *owner,
                     const char *key) {
    JSValueConst value = gyre_data_get(&self->data, section, key);
    for (const cli_command *each = cli_commands; !owner && each->name; each++)
        if (each->id & WITH_SETTINGS && !strcmp(each->name, key))
            return read_section(self, value, each);
    cli_setting setting;
    if (!strcmp(key, "$schema")) return true;
    if (!cli_find_setting(key, owner ? owner->id : WITH_SETTINGS, &setting))
        return cli_refuse_setting(key, owner ? owner->name : NULL,
                                  owner ? owner->id : WITH_SETTINGS);
    cli_setting own;
    bool applies = (owner ? owner->id == self->command
                          : JS_IsUndefined(gyre_data_get(&self->data, self->own, key))) &&
                   cli_find_setting(key, self->command, &own) && !is_overruled(self, key) &&
                   (self->is_live ? own.is_for_live : own.is_for_built_in);
    if (applies && self->is_live && self->command != COMMAND_TEST && !strcmp(key, "host"))
        return cli_refuse("\"host\" is live, which would run the program with your own rights; "
                          "put it under \"test\", or give it as --host");
    if (!setting.is_list || JS_IsArray(self->data.ctx, value) != 1)
        return add_value(self, &setting, value, applies);
    for (uint32_t i = 0; i < gyre_data_count(&self->data, value); i++)
        if (!add_value(self, &setting, gyre_data_at(&self->data, value, i), applies)) return false;
    return true;
}

static bool read_section(reader *self, JSValueConst section, const cli_command *owner) {
    JSContext *ctx = self->data.ctx;
    JSPropertyEnum *keys;
    uint32_t count;
    if (!JS_IsObject(section) || JS_IsArray(ctx, section) ||
        JS_GetOwnPropertyNames(ctx, &keys, &count, section, JS_GPN_STRING_MASK))
        return cli_refuse("\"%s\" takes an object of options", owner ? owner->name : "gyre");
    bool is_valid = true;
    for (uint32_t i = 0; is_valid && i < count; i++) {
        const char *key = JS_AtomToCString(ctx, keys[i].atom);
        is_valid = read_key(self, section, owner, key);
        JS_FreeCString(ctx, key);
    }
    JS_FreePropertyEnum(ctx, keys, count);
    return is_valid;
}

bool cli_read_settings(cli_settings *settings, command_set command, int argc, char **argv) {
    *settings = (cli_settings){0};
    reader self = {settings, command, argv + 2};
    bool is_broken = false;
    for (int i = 0; i < 2; i++) GYRE_PUSH(memory, &settings->argv, argv[i]);
    if (command & WITH_SETTINGS && !cli_given_value(self.given, "no-settings") &&
        !cli_given_value(self.given, "help") && find_settings(&self, &is_broken)) {
        self.own = gyre_data_get(&self.data, self.shared, argv[1]);
        const char *host = cli_given_value(self.given, "host");
        if (!host) host = gyre_data_text(&self.data, self.own, "host");
        if (!host && command != COMMAND_COMPARE)
            host = gyre_data_text(&self.data, self.shared, "host");
        self.is_live = host ? !strcmp(host, "live") : command == COMMAND_TEST;
        is_broken = !read_section(&self, self.shared, NULL) &&
                    !cli_refuse("that is under \"gyre\" in %s/package.json", self.folder);
        gyre_data_free(&self.data);
    }
    for (int i = 2; i <= argc; i++) GYRE_PUSH(memory, &settings->argv, argv[i]);
    return !is_broken;
}

void cli_free_settings(cli_settings *settings) {
    for (size_t i = 0; i < settings->added; i++) gyre_release(memory, settings->argv.items[i + 2]);
    GYRE_VECTOR_FREE(memory, &settings->argv);
}

static void add_properties(gyre_text *out, command_set commands, const char *indent) {
    cli_setting setting;
    const char *before = "";
    for (size_t at = 0; cli_next_setting(commands, &at, &setting); before = ",") {
        gyre_text_format(out, "%s\n%s\"%s\": ", before, indent, setting.name);
        if (commands != WITH_SETTINGS) {
            gyre_text_format(out, "{\"$ref\": \"#/properties/%s\"}", setting.name);
            continue;
        }
        gyre_text_add_string(out, "{\"description\": ");
        gyre_text_add_json(out, setting.help, strlen(setting.help));
        gyre_text_format(out, ", \"type\": %s}",
                         setting.is_flag ? "\"boolean\""
                         : setting.is_list
                             ? "[\"array\", \"string\"], \"items\": {\"type\": \"string\"}"
                             : "[\"string\", \"number\"]");
    }
}

void cli_print_settings_schema(void) {
    gyre_text out = {memory};
    gyre_text_add_string(&out, "{\n  \"$schema\": \"http://json-schema.org/draft-07/schema#\",\n"
                               "  \"title\": \"The gyre key of package.json\",\n"
                               "  \"type\": \"object\", \"additionalProperties\": false,\n"
                               "  \"properties\": {\n    \"$schema\": {\"type\": \"string\"},");
    add_properties(&out, WITH_SETTINGS, "    ");
    for (const cli_command *each = cli_commands; each->name; each++) {
        if (!(each->id & WITH_SETTINGS)) continue;
        gyre_text_format(&out,
                         ",\n    \"%s\": {\"type\": \"object\", \"additionalProperties\": "
                         "false, \"properties\": {",
                         each->name);
        add_properties(&out, each->id, "      ");
        gyre_text_add_string(&out, "\n    }}");
    }
    printf("%s\n  }\n}\n", out.bytes);
    gyre_text_free(&out);
}
