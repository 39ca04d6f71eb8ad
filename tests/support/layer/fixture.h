/* Runs tests through the real loader: application, shaderbreak, the spy, validation, driver.
 * After each test, the validation layer must have said nothing and spirv-val must accept every
 * module that came down. */
#ifndef SB_TESTS_FIXTURE_H
#define SB_TESTS_FIXTURE_H

#include "tests/support/canvas.h"
#include "tests/support/checks.h"
#include "tests/support/layer/needs.h"
#include "tests/support/mocks/spy.h"

#include <json.h>
#include <pthread.h>

#define LAYER_NAME "VK_LAYER_NSDI_shaderbreak"
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define BAD 0xbad /* the value that assert.comp objects to */
#define INBOX_SIZE 256
/* For commands that are newer than volk. */
#define VK(name) ((PFN_vk##name)vkGetDeviceProcAddr(gpu.device, "vk" #name))

/* The push constants that make the triangle's shaders hit, and how much of the canvas it covers. */
enum {
    VERTEX_2 = 1,
    EVERY_PIXEL = 1,
    ONE_PIXEL = 2,
    TRIANGLE_PIXELS = 136,
};

struct message {
    char id[64];
    char text[16384];
    VkDebugUtilsMessageSeverityFlagBitsEXT severity;
    VkDebugUtilsMessageTypeFlagsEXT type;
    pthread_t thread;
    struct {
        VkObjectType type;
        uint64_t handle;
        char name[64];
    } objects[4];
    char labels[256], queue_labels[256]; /* each name with a slash before it */
};

/* What one messenger has had from shaderbreak. */
struct inbox {
    atomic_uint count;
    struct message messages[INBOX_SIZE];
};

enum activation {
    BY_INSTANCE_LAYERS,
    BY_ENABLE_VARIABLE,
    BY_APPLICATION,
    NOT_AT_ALL,
};

struct setup {
    struct gpu_options gpu;
    enum activation activation;
    bool no_messenger;
    bool no_non_semantic_extension;
    bool no_validation; /* for structs that are newer than the validation layer too */
};

extern struct gpu gpu;
extern struct inbox inbox; /* hears warnings and errors, from vkCreateInstance on */

/* A test registers itself. The program takes [--driver MANIFEST] [--old-loader] [PATTERN]. */
#define LAYER_TEST(name)                                                                           \
    TEST(name);                                                                                    \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        register_test(#name, name);                                                                \
    }                                                                                              \
    TEST(name)
void register_test(const char *name, CMUnitTestFunction function);

/* Sets VK_SHADERBREAK_<key> until the test ends. */
void set(const char *key, const char *value);
/* From now on the suite loads the copy of the layer whose allocations the spy sees. */
void count_host_allocations(void);
/* Skips the test if the driver itself lacks the version, an extension or a feature. */
#define START(...) start((struct setup){__VA_ARGS__})
void start(struct setup setup);
/* Destroys the device and the instance. The inbox and the log last until the next start. */
void stop(void);
/* What the validation layer has said, which this call excuses. From text(). */
const char *take_validation_messages(void);

VkDebugUtilsMessengerCreateInfoEXT messenger_info(struct inbox *to);
/* Pipelines that stop destroys. */
VkPipeline keep(VkPipeline pipeline);
VkPipeline compute(const char *shader);
VkPipeline compute_from(struct blob code);
const struct canvas *canvas(void);
VkCommandBuffer record(VkPipeline pipeline, uint32_t groups, uint32_t first, uint32_t second);
void run(VkPipeline pipeline, uint32_t groups, uint32_t first, uint32_t second);
/* Submits them as one batch, and waits for the queue. */
void run_together(const VkCommandBuffer *buffers, uint32_t count);
/* Draws one triangle on the canvas with those shaders and push constants, and waits. */
void draw_triangle(const char *vertex, const char *fragment, uint32_t first, uint32_t second);
unsigned covered_pixels(void);
/* Runs a build of assert.comp over 1,024 values, of which only number 777 is BAD. */
void run_assert(const char *shader);

/* Fails unless the inbox holds just one message, with the id SHADERBREAK-<kind>. */
const struct message *only_message(const char *kind);
/* The sum of "hit N time" over the inbox. */
uint64_t announced_hits(void);
/* The log's events of one kind, as an array that lives until the test ends. */
json_object *logged(const char *event);
/* A value by JSON pointer, such as "/0/samples/1", as compact JSON; strings come unquoted. */
const char *at(json_object *root, const char *pointer);
uint64_t number_at(json_object *root, const char *pointer);
#define assert_json(root, pointer, expected) assert_string_equal(at(root, pointer), expected)
#define assert_length(array, expected) assert_int_equal(json_object_array_length(array), expected)
uint64_t logged_hits(void);
/* How many kinds of stage have reached a line, by the log's coverage. */
unsigned covered_stages(void);
/* "file:line" of the first line of a test shader that has the marker. From text(). */
const char *place_of(const char *file, const char *marker);

/* The inbox's last hit at that place, which must exist. */
const char *hit_at(const char *place);
/* Of a hit's first sample: its frames, as "leaf:11 main:24", and the names of one frame's
 * variables, with spaces between. Then the value of a variable, as printed. All from text(). */
const char *frames_of(const char *hit);
const char *names_in(const char *hit, int frame);
const char *value_in(const char *hit, int frame, const char *name);
/* The same for one under the heading "globals" or "shown". */
const char *listed_in(const char *hit, const char *heading, const char *name);
#define assert_value(hit, frame, name, expected)                                                   \
    assert_string_equal(value_in(hit, frame, name), expected)

void capture_stderr(void);
/* Ends the capture. From text(). */
const char *captured_stderr(void);

#endif
