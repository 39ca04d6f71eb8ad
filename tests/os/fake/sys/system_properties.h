/* The part of Android's header that the layer uses. */
#ifndef SB_TESTS_FAKE_SYSTEM_PROPERTIES_H
#define SB_TESTS_FAKE_SYSTEM_PROPERTIES_H

#include <stdint.h>

typedef struct prop_info prop_info;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): Android's name */
int __system_property_foreach(void (*visit)(const prop_info *property, void *cookie), void *cookie);
/* NOLINTNEXTLINE(bugprone-reserved-identifier): Android's name */
void __system_property_read_callback(const prop_info *property,
                                     void (*take)(void *cookie, const char *name, const char *value,
                                                  uint32_t serial),
                                     void *cookie);

#endif
