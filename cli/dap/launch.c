/* The arguments of `launch`, as this process's folder and environment and a command. */
#include "base/strings.h"
#include "cli/common/locate.h"
#include "cli/dap/dap.h"
#include "os/files.h"
#include "os/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "VK_SHADERBREAK_"

struct change {
    const char *name;
    const char *value; /* NULL to unset */
};
typedef SB_ARRAY(struct change) changes;

/* NULL for a list, an object, and a string that has a zero byte. */
static const char *word_of(struct json_object *value)
{
    if (!value || json_object_is_type(value, json_type_array) ||
        json_object_is_type(value, json_type_object))
        return NULL;
    const char *text = json_object_get_string(value);
    return json_object_is_type(value, json_type_string) &&
                   strlen(text) != (size_t)json_object_get_string_len(value)
               ? NULL
               : text;
}

static bool is_empty_list(struct json_object *value)
{
    return json_object_is_type(value, json_type_array) && !sb_array_length(value);
}

static const char *setting_value(struct sb_arena *arena, struct json_object *value)
{
    if (!json_object_is_type(value, json_type_array))
        return word_of(value);
    struct sb_string list = {.arena = arena};
    sb_append(&list, "");
    for (size_t i = 0; i < sb_array_length(value); i++) {
        const char *word = word_of(json_object_array_get_idx(value, i));
        if (!word)
            return NULL;
        sb_append(&list, sb_format(arena, "%s%s", i ? "," : "", word));
    }
    return list.bytes.items;
}

/* The layer judges the keys and values of its settings. */
static const char *read_changes(struct sb_arena *arena, struct json_object *arguments,
                                const char *key, changes *list)
{
    struct json_object *object = sb_member(arguments, key);
    if (!object || is_empty_list(object))
        return NULL;
    if (!json_object_is_type(object, json_type_object))
        return sb_format(arena, "`%s` must be an object of names and values.", key);
    bool is_setting = strcmp(key, "settings") == 0;
    struct json_object_iterator end = json_object_iter_end(object);
    for (struct json_object_iterator at = json_object_iter_begin(object);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        const char *name = json_object_iter_peek_name(&at);
        struct json_object *value = json_object_iter_peek_value(&at);
        struct change change = {is_setting ? sb_setting_variable(arena, name) : name,
                                is_setting ? setting_value(arena, value) : word_of(value)};
        if (!*name || strchr(name, '=') || (value && !change.value))
            return sb_format(arena, "\"%.80s\" in `%s` needs a plain name and a plain value.", name,
                             key);
        SB_PUSH(arena, *list, change);
    }
    return NULL;
}

static const char *read_shorthand(struct sb_arena *arena, struct json_object *arguments,
                                  const char *key, changes *list)
{
    struct json_object *value = sb_member(arguments, key);
    if (!value || sb_member_is_false(arguments, key))
        return NULL;
    bool is_true = sb_member_bool(arguments, key);
    const char *text = !is_true                    ? setting_value(arena, value)
                       : strcmp(key, "catch") == 0 ? "all"
                                                   : NULL;
    if (!text)
        return sb_format(arena, "`%s` must be a string or a list of strings.", key);
    SB_PUSH(arena, *list, (struct change){sb_setting_variable(arena, key), text});
    return NULL;
}

/* In `cwd`, or else on the PATH that the program will have. NULL, with errno set, if nowhere. */
static char *find_program(struct sb_arena *arena, const char *cwd, const char *name, changes list)
{
    const char *folders = getenv("PATH");
    SB_EACH (change, list)
        if (SB_ON_WINDOWS ? sb_equal_in_any_case(change->name, "PATH")
                          : strcmp(change->name, "PATH") == 0)
            folders = change->value;
    return sb_os_find_program(arena, cwd, name, folders);
}

static const char *read_command(struct sb_dap *dap, struct json_object *arguments, const char *cwd,
                                changes list)
{
    const char *name = word_of(sb_member(arguments, "program"));
    if (!name || !*name)
        return "`launch` needs `program`, the path of the program to run, or `log`.";
    struct json_object *words = sb_member(arguments, "args");
    /* nvim-dap may write an empty table as an object. */
    if (words && !json_object_is_type(words, json_type_array) &&
        (!json_object_is_type(words, json_type_object) || json_object_object_length(words)))
        return "`args` must be a list of strings.";
    char **command = sb_alloc(&dap->lasting, sb_array_length(words) + 2, sizeof *command);
    for (size_t i = 0; i < sb_array_length(words); i++) {
        const char *word = word_of(json_object_array_get_idx(words, i));
        if (!word)
            return "`args` must be a list of strings.";
        command[i + 1] = sb_format(&dap->lasting, "%s", word);
    }
    command[0] = find_program(&dap->lasting, cwd, name, list);
    if (!command[0])
        return sb_format(&dap->wire.turn, "Cannot run %s: %s.", name, strerror(errno));
    dap->program.command = command;
    return NULL;
}

const char *sb_dap_read_folder(struct sb_dap *dap, struct json_object *arguments, const char *key,
                               const char **folder)
{
    struct sb_arena *arena = &dap->lasting;
    const char *name = sb_member_string(arguments, key);
    if (sb_member(arguments, key) && !name)
        return sb_format(&dap->wire.turn, "`%s` must be a string.", key);
    name = name && *name ? sb_os_own_path(arena, name) : NULL;
    if (!name && *folder)
        return NULL;
    const char *real = sb_os_real_path(arena, sb_format(arena, "%s/", name ? name : "."));
    if (!real || !sb_os_is_folder(real))
        return sb_format(&dap->wire.turn, "Cannot use %s as `%s`: %s.", name ? name : ".", key,
                         strerror(real ? ENOTDIR : errno));
    char *path = sb_format(arena, "%s",
                           name && sb_os_is_absolute(name) && !strstr(name, "/.") ? name : real);
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/' && path[end - 2] != ':';)
        path[--end] = '\0';
    *folder = path;
    return NULL;
}

const char *sb_dap_prepare_log(struct sb_dap *dap, struct json_object *arguments)
{
    const char *path = word_of(sb_typed_member(arguments, "log", json_type_string));
    if (!path || !*path)
        return "`log` must be the path of a log.";
    if (sb_member(arguments, "program"))
        return "Give `program` to run one, or `log` to open one, but not both. To write a log, put "
               "`log` in `settings`.";
    const char *cwd = NULL;
    const char *fault = sb_dap_read_folder(dap, arguments, "cwd", &cwd);
    const char *root = cwd;
    fault = fault ? fault : sb_dap_read_folder(dap, arguments, "sourceRoot", &root);
    fault = fault ? fault : sb_dap_open_log(dap, sb_os_join(&dap->wire.turn, cwd, path));
    if (!fault)
        dap->root = root;
    return fault;
}

static void turn_layer_on(struct sb_dap *dap, const struct sb_layer_files *files)
{
    sb_turn_layer_on(&dap->wire.turn, files);
    sb_set_variable(&dap->lasting, PREFIX "DEBUGGER", dap->listener.address);
    sb_set_variable(&dap->lasting, PREFIX "ON_HIT", "pause");
}

const char *sb_dap_prepare_launch(struct sb_dap *dap, struct json_object *arguments)
{
    struct sb_arena *turn = &dap->wire.turn;
    changes list = {0};
    const char *cwd = NULL;
    const char *fault = sb_dap_read_folder(dap, arguments, "cwd", &cwd);
    if (!cwd)
        return fault;
    const char *root = cwd;
    fault = sb_dap_read_folder(dap, arguments, "sourceRoot", &root);
    fault = fault ? fault : read_changes(turn, arguments, "env", &list);
    size_t first_setting = list.count;
    fault = fault ? fault : read_changes(turn, arguments, "settings", &list);
    fault = fault ? fault : read_shorthand(turn, arguments, "catch", &list);
    fault = fault ? fault : read_shorthand(turn, arguments, "trace", &list);
    fault = fault ? fault : read_command(dap, arguments, cwd, list);
    if (fault)
        return fault;
    for (size_t i = first_setting; i < list.count; i++)
        if (strcmp(list.items[i].name, PREFIX "DEBUGGER") == 0 ||
            strcmp(list.items[i].name, PREFIX "ON_HIT") == 0)
            return "The adapter chooses the settings `debugger` and `on_hit` itself.";

    bool debugs = !sb_member_bool(arguments, "noDebug");
    struct sb_layer_files files = {0};
    char sentence[512];
    fault = debugs ? sb_locate_layer(turn, &files) : NULL;
    if (!fault && debugs && dap->listener.socket < 0 &&
        !sb_listen_for_programs(&dap->listener, sentence))
        fault = sentence;
    if (fault)
        return sb_format(turn, "Cannot debug: %s.", fault);
    int error = sb_os_enter_folder(cwd);
    if (error)
        return sb_format(turn, "Cannot use %s as `cwd`: %s.", cwd, strerror(error));

    sb_set_variable(&dap->lasting, "PWD", cwd);
    SB_EACH (item, list)
        sb_set_variable(&dap->lasting, item->name, item->value);
    if (debugs)
        turn_layer_on(dap, &files);
    dap->no_debug = !debugs;
    dap->root = root;
    return NULL;
}
