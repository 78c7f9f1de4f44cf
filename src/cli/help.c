#include "cli/help.h"

#define PURPOSE "runs JavaScript on an exact event loop, and finds every order it may take"
#define EACH_COMMAND(each) for (const cli_command *each = cli_commands; (each)->name; (each)++)
#define EACH_OPTION(option, command) \
    for (size_t at = 0; cli_next_option((command)->id, &at, &(option));)

static const char *argument_of(const cli_command *command) {
    return command->argument ? command->argument : "FILE";
}

void cli_print_usage(FILE *file) {
    fputs("gyre " PURPOSE ".\n\n", file);
    EACH_COMMAND (each)
        fprintf(file, "  gyre %-7s %-4s   %s\n", each->name, argument_of(each), each->summary);
    fputs("\nFILE is a script, a module or a page, or - for standard input.\n"
          "`gyre COMMAND --help` lists a command's options, with examples.\n"
          "Also: --version, --man (the manual page), --completions bash|zsh|fish,\n"
          "--schema (of the \"gyre\" key of package.json).\n",
          file);
}

void cli_print_help(const cli_command *command) {
    const char *argument = argument_of(command);
    printf("gyre %s %s%s[OPTIONS]: %s.\n%s\n", command->name, argument, *argument ? " " : "",
           command->summary, command->details);
    cli_option_help option;
    EACH_OPTION (option, command) {
        int width = printf("  --%s %s", option.name, option.value ? option.value : "");
        printf("%*s%s\n", GYRE_MAX(26 - width, 1), "", option.help);
    }
}

static void print_roff(const char *text) {
    for (; *text; text++) printf(*text == '\\' ? "\\e" : *text == '-' ? "\\-" : "%c", *text);
}

void cli_print_manual(void) {
    puts(".TH GYRE 1 \"\" \"gyre " GYRE_VERSION "\"\n.SH NAME\ngyre \\- " PURPOSE);
    puts(".SH SYNOPSIS\n.B gyre\n.I COMMAND\n[\\fIFILE\\fR] [\\fIOPTIONS\\fR]\n.SH COMMANDS");
    EACH_COMMAND (each) {
        printf(".SS gyre %s %s\n", each->name, argument_of(each));
        print_roff(each->summary);
        puts(".\n.PP\n.nf");
        print_roff(each->details);
        puts(".fi");
        cli_option_help option;
        EACH_OPTION (option, each) {
            printf(".TP\n\\fB\\-\\-");
            print_roff(option.name);
            printf("\\fR %s\n\\&", option.value ? option.value : "");
            print_roff(option.help);
            puts("");
        }
    }
}

static void print_for_bash(void) {
    printf("_gyre() {\n  local word=${COMP_WORDS[COMP_CWORD]} words=\n"
           "  if [ \"$COMP_CWORD\" = 1 ]; then words='");
    EACH_COMMAND (each) printf("%s ", each->name);
    printf("'\n  elif [[ $word = -* ]]; then case ${COMP_WORDS[1]} in\n");
    EACH_COMMAND (each) {
        printf("    %s) words='", each->name);
        cli_option_help option;
        EACH_OPTION (option, each) printf("--%s ", option.name);
        printf("';;\n");
    }
    printf("  esac; fi\n  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\n"
           "complete -o default -F _gyre gyre\n");
}

static void print_for_zsh(void) {
    printf("#compdef gyre\nif (( CURRENT == 2 )); then compadd");
    EACH_COMMAND (each) printf(" %s", each->name);
    printf("\nelif [[ $PREFIX = -* ]]; then case $words[2] in\n");
    EACH_COMMAND (each) {
        printf("  %s) compadd --", each->name);
        cli_option_help option;
        EACH_OPTION (option, each) printf(" --%s", option.name);
        printf(";;\n");
    }
    printf("esac\nelse _files\nfi\n");
}

static void print_for_fish(void) {
    EACH_COMMAND (each) {
        printf("complete -c gyre -f -n __fish_use_subcommand -a %s\n", each->name);
        cli_option_help option;
        EACH_OPTION (option, each)
            printf("complete -c gyre -n '__fish_seen_subcommand_from %s' -l %s%s\n", each->name,
                   option.name, option.value ? " -r" : "");
    }
}

bool cli_print_completions(const char *shell) {
    if (strcmp(shell, "bash") == 0)
        print_for_bash();
    else if (strcmp(shell, "zsh") == 0)
        print_for_zsh();
    else if (strcmp(shell, "fish") == 0)
        print_for_fish();
    else
        return cli_refuse("--completions takes bash, zsh or fish, not '%s'", shell);
    return true;
}

enum { LONGEST_NAME = 32, FURTHEST_SLIP = 2 };

typedef struct {
    const char *typed, *name;
    size_t length, distance;
} nearest_name;

/* Levenshtein's distance. The start of a name counts as one slip. */
static void consider(nearest_name *nearest, const char *name) {
    size_t length = nearest->length, row[LONGEST_NAME + 1];
    if (length > LONGEST_NAME) return;
    for (size_t j = 0; j <= length; j++) row[j] = j;
    for (size_t i = 0; name[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (name[i] != nearest->typed[j - 1]);
            diagonal = row[j];
            row[j] = GYRE_MIN(replaced, GYRE_MIN(row[j], row[j - 1]) + 1);
        }
    }
    size_t distance = strncmp(name, nearest->typed, length) == 0 ? 1 : row[length];
    if (distance > FURTHEST_SLIP || distance >= length) return;
    if (nearest->name && distance >= nearest->distance) return;
    nearest->name = name;
    nearest->distance = distance;
}

bool cli_refuse_command(const char *typed) {
    nearest_name nearest = {typed, .length = strlen(typed)};
    EACH_COMMAND (each) consider(&nearest, each->name);
    static const char *const others[] = {"--help", "--version", "--man", "--completions",
                                         "--schema"};
    for (size_t i = 0; i < GYRE_COUNT(others); i++) consider(&nearest, others[i]);
    if (strpbrk(typed, "./"))
        return cli_refuse("a command must come first, as in `gyre run %s`\n", typed);
    if (!nearest.name) return cli_refuse("there is no command '%s'\n", typed);
    return cli_refuse("there is no command '%s'; did you mean %s?\n", typed, nearest.name);
}

bool cli_refuse_option(command_set command, const char *typed, size_t length) {
    size_t dashes = strspn(typed, "-");
    nearest_name nearest = {typed + dashes, .length = length - dashes};
    cli_option_help option;
    for (size_t at = 0; cli_next_option(command, &at, &option);) consider(&nearest, option.name);
    if (!nearest.name) return cli_refuse("there is no option %.*s; see --help", (int)length, typed);
    return cli_refuse("there is no option %.*s; did you mean --%s?", (int)length, typed,
                      nearest.name);
}

bool cli_refuse_setting(const char *typed, const char *section, command_set commands) {
    nearest_name nearest = {typed, .length = strlen(typed)};
    cli_option_help option;
    for (size_t at = 0; cli_next_option(commands, &at, &option);)
        if (strcmp(option.name, typed) == 0)
            return cli_refuse("\"%s\" is not a setting; give it as --%s", typed, typed);
    cli_setting setting;
    for (size_t at = 0; cli_next_setting(commands, &at, &setting);)
        consider(&nearest, setting.name);
    EACH_COMMAND (each)
        if (!section && each->id & commands) consider(&nearest, each->name);
    const char *of = section ? " for " : "";
    if (!section) section = "";
    if (!nearest.name) return cli_refuse("there is no setting \"%s\"%s%s", typed, of, section);
    return cli_refuse("there is no setting \"%s\"%s%s; did you mean \"%s\"?", typed, of, section,
                      nearest.name);
}
