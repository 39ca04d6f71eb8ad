#include "cli/run/children.h"

#include "os/descendants.h"
#include "os/os.h"

/* Reading a process's mappings holds its threads up, so one that is old is seldom looked at. */
#define EAGER_ROUNDS 20
#define LAZY_INTERVAL 20
/* The loader loads drivers a moment before layers. */
#define LOOKS_TO_BE_SURE 3

struct sb_child {
    struct sb_missed_child missed;
    unsigned rounds, looks_with_driver;
    bool has_layer;
};

struct look {
    bool has_loader, has_driver, has_layer;
};

static void note_library(void *context, const char *name)
{
    /* Many programs link the loader and never call it. */
    static const char *const drivers[] = {"libvulkan_*", "libGLX_nvidia.*", "libEGL_nvidia.*",
                                          "amdvlk*",     "libmali*",        "*vk_swiftshader*"};
    struct look *look = context;
    look->has_loader |= sb_os_glob_matches("libvulkan.so*", name);
    look->has_layer |= sb_os_glob_matches("libVkLayer_shaderbreak*", name);
    for (size_t i = 0; i < SB_COUNT(drivers); i++)
        look->has_driver |= sb_os_glob_matches(drivers[i], name);
}

static const char *reason_of(const struct sb_layer_files *files, struct sb_process_facts facts)
{
    if (facts.is_32_bit && sizeof(void *) > sizeof(uint32_t) && !files->has_32_bit_layer)
        return "it is a 32-bit program, and this installation has no 32-bit layer";
    if (facts.lacks_file)
        return "it runs in a container that cannot see the layer's folder";
    if (facts.lacks_assignment)
        return "it was started without the variables that turn the layer on";
    return "VK_LOADER_DEBUG=layer shows why, unless it never made an instance";
}

static void look_at(struct sb_children *children, uint32_t pid)
{
    struct sb_child *child = SB_MEMO(&children->arena, &children->by_pid, struct sb_child, pid);
    bool is_due = ++child->rounds <= EAGER_ROUNDS || child->rounds % LAZY_INTERVAL == 0;
    if (child->has_layer || !is_due)
        return;
    struct look look = {0};
    sb_os_visit_libraries(pid, note_library, &look);
    child->has_layer = look.has_layer;
    if (look.has_layer || !look.has_loader || !look.has_driver || child->looks_with_driver++)
        return;
    struct sb_process_facts facts = sb_os_process_facts(
        &children->arena, pid, children->files->library, "VK_INSTANCE_LAYERS", SB_LOCATED_LAYER);
    child->missed = (struct sb_missed_child){pid, facts.name, reason_of(children->files, facts)};
    child->rounds = 0;
    SB_PUSH(&children->arena, children->suspects, child);
}

static void look_at_all(void *context)
{
    struct sb_children *children = context;
    struct sb_pids pids = sb_os_descendants(&children->scratch);
    SB_EACH (pid, pids)
        look_at(children, *pid);
}

void sb_look_at_children(void *context)
{
    struct sb_children *children = context;
    children->arena.serves = &children->scratch;
    sb_arena_run(&children->scratch, look_at_all, children);
    sb_arena_free(&children->scratch);
}

struct sb_missed_children sb_take_missed_children(struct sb_children *children,
                                                  struct sb_arena *arena)
{
    struct sb_missed_children list = {0};
    SB_EACH (child, children->suspects) {
        struct sb_missed_child missed = (*child)->missed;
        missed.name = sb_copy_string(arena, missed.name);
        if (!(*child)->has_layer && (*child)->looks_with_driver >= LOOKS_TO_BE_SURE)
            SB_PUSH(arena, list, missed);
    }
    sb_arena_free(&children->arena);
    return list;
}
