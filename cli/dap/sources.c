/* Which text the editor shows for a shader's file, and how it spells paths. */
#include "spirv/debuginfo/sources.h"
#include "base/paths.h"
#include "base/table.h"
#include "cli/dap/stops.h"
#include "os/files.h"
#include "os/paths.h"
#include "report/strings.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_BYTES (16 << 20)
#define MAX_EXCERPT_LINE 100000
#define MAX_SEARCHED 50000
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static unsigned known_reference(const struct sb_dap *dap, const char *shader, const char *file)
{
    SB_EACH (known, dap->embedded)
        if (!known->is_excerpt && strcmp(known->shader, shader) == 0 &&
            strcmp(known->file, file) == 0)
            return (unsigned)(known - dap->embedded.items) + 1;
    return 0;
}

struct sb_dap_embedded *sb_dap_embed(struct sb_dap *dap, const char *shader, const char *file,
                                     const char *text, const char *folder)
{
    struct sb_arena *arena = &dap->lasting;
    if (!known_reference(dap, shader, file))
        SB_PUSH(arena, dap->embedded,
                (struct sb_dap_embedded){sb_copy_string(arena, shader), sb_copy_string(arena, file),
                                         sb_copy_string(arena, text),
                                         .folder = sb_copy_string(arena, folder)});
    return &dap->embedded.items[known_reference(dap, shader, file) - 1];
}

static unsigned reference_of(struct sb_dap *dap, struct sb_dap_peer *peer, const char *shader,
                             const char *file)
{
    unsigned reference = known_reference(dap, shader, file);
    if (reference || !peer || strpbrk(file, "\r\n"))
        return reference;
    struct sb_arena *turn = &dap->wire.turn;
    struct json_object *reply =
        sb_dap_ask(dap, peer, sb_format(turn, "source %s %s", shader, file));
    const char *text = sb_member_string(reply, "text");
    /* The layer may only have lost the shader, which can come again. */
    if (!text && !sb_member_string(reply, "folder"))
        return 0;
    const char *numbered = text ? sb_numbered_text(turn, text, file) : NULL;
    sb_dap_embed(dap, shader, file, numbered ? numbered : text, sb_member_string(reply, "folder"))
        ->lines_may_differ = text && !numbered;
    return (unsigned)dap->embedded.count;
}

/* Line ends may be of either kind, and blank lines at the end do not count. */
static bool is_same_text(const char *left, const char *right)
{
    for (;; left++, right++) {
        left += strspn(left, "\r");
        right += strspn(right, "\r");
        if (!*left || *left != *right)
            return !left[strspn(left, "\r\n")] && !right[strspn(right, "\r\n")];
    }
}

/* NULL if it is no plain file that can be read. */
static const char *text_on_disk(struct sb_arena *arena, const char *path)
{
    struct sb_file_status status = sb_os_status(path);
    if (!status.is_file || status.size > MAX_FILE_BYTES)
        return NULL;
    char *bytes = sb_alloc(arena, (size_t)status.size + 1, 1);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return NULL;
    bytes[fread(bytes, 1, (size_t)status.size, stream)] = '\0';
    (void)fclose(stream);
    if (strncmp(bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        bytes += strlen(BYTE_ORDER_MARK);
    return sb_valid_utf8(arena, bytes);
}

/* With no text to compare, any plain file will do. */
static bool holds(struct sb_arena *arena, const char *path, const char *text)
{
    if (!text)
        return sb_os_status(path).is_file;
    const char *found = text_on_disk(arena, path);
    return found && is_same_text(found, text);
}

static const char *try_folder(struct sb_arena *arena, const char *folder, const char *file,
                              const char *text)
{
    const char *path = folder ? sb_os_join(arena, folder, file) : NULL;
    if (!path || !holds(arena, path, text))
        return NULL;
    /* Links stay where they can, since editors compare paths as text. */
    bool is_plain =
        sb_os_is_absolute(path) && !strstr(path, "./") && strncmp(path, "/proc/", 6) != 0;
    return is_plain ? path : sb_os_real_path(arena, path);
}

/* Where the compiler read it, if that is known and still holds the text. */
static const char *where_compiled(struct sb_arena *arena, const char *file, const char *folder,
                                  const char *text)
{
    return try_folder(arena, sb_os_is_absolute(file) ? "" : folder, file, text);
}

static const char *find_on_disk(struct sb_dap *dap, uint32_t pid, const char *name,
                                const char *folder, const char *text)
{
    struct sb_arena *arena = &dap->wire.turn;
    const char *file = sb_forward_slashes(arena, name);
    const char *path = where_compiled(arena, file, folder, text);
    /* The editor's own name for it is best, but with no text to compare it is only a guess. */
    if (text || !path)
        SB_EACH (breakpoint, dap->breakpoints)
            if (!breakpoint->reference && sb_os_is_absolute(breakpoint->path) &&
                sb_paths_match(sb_dap_under_root(dap, breakpoint->path), file) &&
                holds(arena, breakpoint->path, text))
                return breakpoint->path;
    for (const char *end = file; !path && end; end = text ? strchr(end, '/') : NULL) {
        end += strspn(end, "/");
        path = try_folder(arena, dap->root, end, text);
    }
    return path || !pid || SB_ON_WINDOWS
               ? path
               : try_folder(arena, sb_format(arena, SB_FOLDER_OF_PROCESS, pid), file, text);
}

/* Breadth first, and only so far, since the root may be a home folder. */
static const char *search_root(struct sb_dap *dap, const char *file, const char *text,
                               struct sb_file_status except)
{
    struct sb_arena *arena = &dap->wire.turn;
    struct sb_paths paths = {0};
    if (dap->root)
        sb_os_list_folder(arena, dap->root, &paths);
    for (size_t i = 0; i < paths.list.count && i < MAX_SEARCHED; i++) {
        const char *path = paths.list.items[i];
        if (strcmp(sb_file_name(path), sb_file_name(file)) == 0 && holds(arena, path, text) &&
            !sb_is_same_file(sb_os_status(path), except))
            return path;
        if (*sb_file_name(path) != '.' && paths.list.count < MAX_SEARCHED && !sb_os_is_link(path))
            sb_os_list_folder(arena, path, &paths);
    }
    return NULL;
}

/* NULL if no file holds the text. The search is made once. */
static const char *path_of_text(struct sb_dap *dap, uint32_t pid, struct sb_dap_embedded *embedded)
{
    const char *path = find_on_disk(dap, pid, embedded->file, embedded->folder, embedded->text);
    if (!path && !embedded->was_sought) {
        embedded->was_sought = true;
        embedded->found =
            sb_copy_string(&dap->lasting, search_root(dap, embedded->file, embedded->text,
                                                      (struct sb_file_status){.error = ENOENT}));
    }
    return path ? path
           : embedded->found && holds(&dap->wire.turn, embedded->found, embedded->text)
               ? embedded->found
               : NULL;
}

/* A text that was numbered by #line has blank lines for those that the compiler did not see. */
static bool agrees_by_line(const char *compiled, const char *now)
{
    while (*compiled) {
        size_t length = strcspn(compiled, "\r\n");
        if (length && (strcspn(now, "\r\n") != length || strncmp(compiled, now, length) != 0))
            return false;
        compiled += strcspn(compiled, "\n");
        compiled += *compiled != '\0';
        now += strcspn(now, "\n");
        now += *now != '\0';
    }
    return true;
}

static void warn_if_edited(struct sb_dap *dap, uint32_t pid, struct sb_dap_embedded *embedded)
{
    struct sb_arena *turn = &dap->wire.turn;
    if (embedded->is_edited || embedded->lines_may_differ)
        return;
    const char *path = find_on_disk(dap, pid, embedded->file, embedded->folder, NULL);
    const char *now = path ? text_on_disk(turn, path) : NULL;
    embedded->is_edited = now && !agrees_by_line(embedded->text, now);
    if (embedded->is_edited)
        sb_dap_say(
            &dap->wire, "important",
            "%s has changed since it was compiled, so its breakpoints may be on other lines "
            "than you mean. The compiled text is shown in its place, and takes breakpoints too.",
            sb_dap_under_root(dap, path));
}

struct sb_dap_source sb_dap_find_source(struct sb_dap *dap, struct sb_arena *arena,
                                        struct sb_dap_peer *peer, const char *shader,
                                        const char *file)
{
    unsigned reference = reference_of(dap, peer, shader, file);
    struct sb_dap_embedded *embedded = reference ? &dap->embedded.items[reference - 1] : NULL;
    uint32_t pid = peer ? peer->pid : 0;
    bool has_text = embedded && embedded->text;
    const char *path = has_text
                           ? path_of_text(dap, pid, embedded)
                           : find_on_disk(dap, pid, file, embedded ? embedded->folder : NULL, NULL);
    if (has_text && !path)
        warn_if_edited(dap, pid, embedded);
    if (embedded && !has_text && path &&
        sb_dap_is_new(dap, sb_format(&dap->wire.turn, "unchecked %s", path)))
        sb_dap_say(&dap->wire, "console",
                   "The shader does not embed the text of %s, so an edit since it was compiled "
                   "would go unnoticed.",
                   sb_dap_under_root(dap, path));
    return (struct sb_dap_source){sb_copy_string(arena, file), sb_copy_string(arena, path),
                                  has_text ? reference : 0};
}

void sb_dap_use_excerpt(struct sb_dap *dap, struct sb_dap_source *source, uint64_t line,
                        const char *text)
{
    struct sb_arena *turn = &dap->wire.turn;
    if (source->reference || !text || !line || line > MAX_EXCERPT_LINE)
        return;
    char *blanks = memset(sb_alloc(turn, (size_t)line, 1), '\n', (size_t)line - 1);
    const char *excerpt = sb_format(turn, "%s%s\n", blanks, text);
    const char *now = source->path ? text_on_disk(turn, source->path) : NULL;
    bool may_be_cut = strlen(text) > 3 && strcmp(text + strlen(text) - 3, "...") == 0;
    if (now && (may_be_cut || agrees_by_line(excerpt, now)))
        return;
    source->path = NULL;
    SB_EACH (known, dap->embedded)
        if (known->is_excerpt && strcmp(known->file, source->file) == 0 &&
            strcmp(known->text, excerpt) == 0)
            source->reference = (unsigned)(known - dap->embedded.items) + 1;
    if (source->reference)
        return;
    if (now)
        sb_dap_say(&dap->wire, "important",
                   "%s has changed since it was compiled. Its line %u is shown as it was.",
                   source->file, (unsigned)line);
    SB_PUSH(&dap->lasting, dap->embedded,
            (struct sb_dap_embedded){"", sb_copy_string(&dap->lasting, source->file),
                                     sb_copy_string(&dap->lasting, excerpt), .is_excerpt = true});
    source->reference = (unsigned)dap->embedded.count;
}

/* A file with the same text counts as the same, since builds copy their sources. */
static const char *namesake_of(struct sb_dap *dap, struct sb_dap_peer *peer, const char *shader,
                               const char *file, const char *path)
{
    struct sb_arena *turn = &dap->wire.turn;
    unsigned reference = reference_of(dap, peer, shader, file);
    struct sb_dap_embedded *embedded = reference ? &dap->embedded.items[reference - 1] : NULL;
    const char *ours = sb_os_is_absolute(path) ? text_on_disk(turn, path) : NULL;
    const char *text = embedded ? embedded->text : NULL;
    if (!ours || (text && agrees_by_line(text, ours)))
        return NULL;
    const char *compiled = where_compiled(turn, sb_forward_slashes(turn, file),
                                          embedded ? embedded->folder : NULL, NULL);
    if (compiled && sb_is_same_file(sb_os_status(compiled), sb_os_status(path)))
        return NULL;
    const char *other = text ? path_of_text(dap, peer ? peer->pid : 0, embedded) : NULL;
    other = other ? other : compiled;
    /* One outside the root is likely the same file in another checkout. */
    return other && sb_dap_under_root(dap, other) != other && !holds(turn, other, ours) ? other
                                                                                        : NULL;
}

const char *sb_dap_find_namesake(struct sb_dap *dap, const char *path)
{
    return search_root(dap, path, NULL, sb_os_status(path));
}

bool sb_dap_is_namesake(struct sb_dap *dap, struct sb_dap_peer *peer, const char *shader,
                        const char *file, const struct sb_dap_breakpoint *breakpoint)
{
    if (breakpoint->reference) {
        const char *ours = dap->embedded.items[breakpoint->reference - 1].text;
        unsigned reference = reference_of(dap, peer, shader, file);
        const char *text = reference ? dap->embedded.items[reference - 1].text : NULL;
        return ours && text && !agrees_by_line(ours, text);
    }
    const char *key = sb_format(&dap->wire.turn, "%s\n%s\n%s", shader, file, breakpoint->path);
    void **slot = sb_table_slot(&dap->lasting, &dap->namesakes, key, strlen(key));
    if (!*slot) {
        const char *other = namesake_of(dap, peer, shader, file, breakpoint->path);
        *slot = sb_copy(&dap->lasting, &(bool){other != NULL}, 1, sizeof(bool));
        if (other)
            sb_dap_say(
                &dap->wire, "console",
                "The breakpoints of %s do not count in shader %s, which was compiled from %s.",
                sb_dap_under_root(dap, breakpoint->path), shader, sb_dap_under_root(dap, other));
    }
    return *(const bool *)*slot;
}

static const char *uri_of(struct sb_arena *arena, const char *path)
{
    struct sb_string uri = {.arena = arena};
    /* A drive follows an empty host, and a share starts with its own. */
    sb_append(&uri, *path != '/'                      ? "file:///"
                    : SB_ON_WINDOWS && path[1] == '/' ? "file:"
                                                      : "file://");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        sb_append(&uri, sb_format(arena,
                                  isalnum(*at) || strchr(SB_ON_WINDOWS ? "/-._~:" : "/-._~", *at)
                                      ? "%c"
                                      : "%%%02X",
                                  *at));
    return uri.bytes.items;
}

const char *sb_dap_local_path(struct sb_dap *dap, const char *path)
{
    if (!sb_starts_in_any_case(path, "file://"))
        return dap->uses_uris && strstr(path, "://") ? NULL : sb_os_own_path(&dap->wire.turn, path);
    const char *host = path + strlen("file://");
    bool is_share = SB_ON_WINDOWS && *host != '/' && !sb_starts_in_any_case(host, "localhost/");
    const char *at = is_share ? host - strlen("//") : strchr(host, '/');
    char *decoded = sb_alloc(&dap->wire.turn, strlen(path), 1);
    for (char *to = decoded; at && *at; to++) {
        bool is_escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        *to = (char)(is_escape ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += is_escape ? 3 : 1;
    }
    bool has_drive = SB_ON_WINDOWS && strlen(decoded) > 2 && decoded[2] == ':';
    return *decoded ? sb_os_own_path(&dap->wire.turn, decoded + has_drive) : NULL;
}

void sb_dap_put_source(struct sb_dap *dap, struct sb_json to, struct sb_dap_source source)
{
    struct sb_json entry = sb_json_object(to, "source");
    sb_json_string(entry, "name", sb_printable(to.arena, sb_file_name(source.file)));
    if (source.path) {
        sb_json_string(entry, "path",
                       dap->uses_uris ? uri_of(to.arena, source.path)
                                      : sb_os_native_path(to.arena, source.path));
        if (!source.reference)
            sb_json_string(entry, "origin", "from disk, so it may have changed");
    } else if (source.reference) {
        sb_json_uint(entry, "sourceReference", source.reference);
        const struct sb_dap_embedded *embedded = &dap->embedded.items[source.reference - 1];
        sb_json_string(entry, "origin",
                       embedded->lines_may_differ
                           ? "embedded in the shader; #line may have moved its lines"
                       : embedded->is_edited   ? "as it was compiled; the file has changed since"
                       : embedded->was_on_disk ? "as it was on disk when it was traced"
                       : embedded->is_excerpt  ? "only this line was recorded"
                                               : "embedded in the shader");
    } else {
        sb_json_string(entry, "origin", "neither embedded in the shader nor found on disk");
    }
}

const char *sb_dap_source(struct sb_dap *dap, struct json_object *arguments, struct sb_json body)
{
    uint64_t reference = sb_member_uint(sb_member(arguments, "source"), "sourceReference");
    if (!reference)
        reference = sb_member_uint(arguments, "sourceReference");
    if (!reference || reference > dap->embedded.count || !dap->embedded.items[reference - 1].text)
        return "That source is not embedded in the shader. Compile with -gVS or "
               "-fspv-debug=vulkan-with-source, or set `sourceRoot`.";
    sb_json_string(body, "content", dap->embedded.items[reference - 1].text);
    return NULL;
}
