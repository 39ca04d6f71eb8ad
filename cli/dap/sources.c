/* Which text the editor shows for a shader's file, and how it spells paths. */
#include "spirv/debuginfo/sources.h"
#include "base/paths.h"
#include "cli/dap/stops.h"
#include "os/files.h"
#include "report/strings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static unsigned reference_of(struct sb_dap *dap, struct sb_dap_peer *peer, const char *shader,
                             const char *file)
{
    SB_EACH (known, dap->embedded)
        if (strcmp(known->shader, shader) == 0 && strcmp(known->file, file) == 0)
            return (unsigned)(known - dap->embedded.items) + 1;

    struct sb_arena *turn = &dap->wire.turn;
    struct json_object *reply = NULL;
    if (!strpbrk(file, "\r\n")) {
        reply = sb_dap_ask(dap, peer, sb_format(turn, "source %s %s", shader, file));
        if (!reply)
            return 0;
    }
    const char *text = sb_member_string(reply, "text");
    const char *numbered = text ? sb_numbered_text(turn, text, file) : NULL;
    struct sb_dap_embedded embedded = {
        sb_copy_string(&dap->lasting, shader),
        sb_copy_string(&dap->lasting, file),
        sb_copy_string(&dap->lasting, numbered ? numbered : text),
        sb_copy_string(&dap->lasting, sb_member_string(reply, "folder")),
        text && !numbered,
    };
    SB_PUSH(&dap->lasting, dap->embedded, embedded);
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

/* With no text to compare, any plain file will do. */
static bool holds(struct sb_arena *arena, const char *path, const char *text)
{
    if (!sb_os_status(path).is_file)
        return false;
    if (!text)
        return true;
    size_t most = 2 * strlen(text) + 4096;
    char *bytes = sb_alloc(arena, most + 1, 1);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return false;
    size_t size = fread(bytes, 1, most, stream);
    (void)fclose(stream);
    if (strncmp(bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        bytes += strlen(BYTE_ORDER_MARK);
    return size < most && is_same_text(sb_valid_utf8(arena, bytes), text);
}

static const char *try_folder(struct sb_arena *arena, const char *folder, const char *file,
                              const char *text)
{
    const char *path = folder ? sb_format(arena, "%s/%s", folder, file) : NULL;
    if (!path || !holds(arena, path, text))
        return NULL;
    /* Links stay where they can, since editors compare paths as text. */
    bool is_plain = *path == '/' && !strstr(path, "./") && strncmp(path, "/proc/", 6) != 0;
    return is_plain ? path : sb_os_real_path(arena, path);
}

static const char *find_on_disk(struct sb_dap *dap, uint32_t pid, const char *name,
                                const struct sb_dap_embedded *embedded)
{
    struct sb_arena *arena = &dap->wire.turn;
    const char *text = embedded ? embedded->text : NULL;
    const char *file = sb_forward_slashes(arena, name);

    const char *path = *file == '/' ? try_folder(arena, "", file + 1, text)
                       : embedded   ? try_folder(arena, embedded->folder, file, text)
                                    : NULL;
    /* The editor's own name for it is best, but with no text to compare it is only a guess. */
    if (text || !path)
        SB_EACH (breakpoint, dap->breakpoints)
            if (!breakpoint->reference && *breakpoint->path == '/' &&
                sb_paths_match(sb_dap_under_root(dap, breakpoint->path), file) &&
                holds(arena, breakpoint->path, text))
                return breakpoint->path;
    for (const char *end = file; !path && end; end = text ? strchr(end, '/') : NULL) {
        end += strspn(end, "/");
        path = try_folder(arena, dap->root, end, text);
    }
    return path ? path : try_folder(arena, sb_format(arena, SB_FOLDER_OF_PROCESS, pid), file, text);
}

struct sb_dap_source sb_dap_find_source(struct sb_dap *dap, struct sb_arena *arena,
                                        struct sb_dap_peer *peer, const char *shader,
                                        const char *file)
{
    unsigned reference = reference_of(dap, peer, shader, file);
    const struct sb_dap_embedded *embedded = reference ? &dap->embedded.items[reference - 1] : NULL;
    const char *path = find_on_disk(dap, peer->pid, file, embedded);
    return (struct sb_dap_source){sb_copy_string(arena, file), sb_copy_string(arena, path),
                                  embedded && embedded->text ? reference : 0};
}

static const char *uri_of(struct sb_arena *arena, const char *path)
{
    struct sb_string uri = {.arena = arena};
    sb_append(&uri, "file://");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        sb_append(&uri,
                  sb_format(arena, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at));
    return uri.bytes.items;
}

const char *sb_dap_local_path(struct sb_dap *dap, const char *path)
{
    if (!sb_starts_in_any_case(path, "file://"))
        return dap->uses_uris && strstr(path, "://") ? NULL : path;
    const char *at = strchr(path + strlen("file://"), '/');
    char *decoded = sb_alloc(&dap->wire.turn, strlen(path), 1);
    for (char *to = decoded; at && *at; to++) {
        bool is_escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        *to = (char)(is_escape ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += is_escape ? 3 : 1;
    }
    return *decoded ? decoded : NULL;
}

void sb_dap_put_source(struct sb_dap *dap, struct sb_json to, struct sb_dap_source source)
{
    struct sb_json entry = sb_json_object(to, "source");
    sb_json_string(entry, "name", sb_printable(to.arena, sb_file_name(source.file)));
    if (source.path) {
        sb_json_string(entry, "path", dap->uses_uris ? uri_of(to.arena, source.path) : source.path);
        if (!source.reference)
            sb_json_string(entry, "origin", "from disk, so it may have changed");
    } else if (source.reference) {
        sb_json_uint(entry, "sourceReference", source.reference);
        sb_json_string(entry, "origin",
                       dap->embedded.items[source.reference - 1].lines_may_differ
                           ? "embedded in the shader; #line may have moved its lines"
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
