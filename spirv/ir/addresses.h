/* Emits what code needs to reach the host's words by device address, with no descriptor. */
#ifndef SB_SPIRV_IR_ADDRESSES_H
#define SB_SPIRV_IR_ADDRESSES_H

#include "spirv/ir/builder.h"

/* Once for a module, before the rest. Returns the id of the widest scope that it may use. */
uint32_t sb_use_addresses(struct sb_builder *b, bool forbid_device_scope);
bool sb_has_vulkan_model(const struct sb_module *module);

/* Two new specialization constants, the low word first. */
void sb_declare_address(struct sb_builder *b, const uint32_t spec_ids[2], uint32_t halves[2]);
/* The type of a pointer to a block of words. */
uint32_t sb_declare_words(struct sb_builder *b, bool is_volatile);
/* The same for elements of another type, `bytes` long. */
uint32_t sb_declare_elements(struct sb_builder *b, uint32_t type, uint32_t bytes, bool is_volatile);

/* These emit at the builder's cursor, and take and return ids. */
uint32_t sb_words_at(struct sb_builder *b, uint32_t type, const uint32_t halves[2]);
uint32_t sb_word_pointer(struct sb_builder *b, uint32_t words, uint32_t index);

#endif
