/* A site's ring holds records of all commands in flight, and is emptied as a whole. The device
 * writes a record before its count, so counts are read first, and every counted record is then
 * found. A record that is ahead of its count is taken as a hit at once, and the count catches up.
 */
#include "layer/hits/command_hits.h"

#include "base/memo.h"

#define HALVES(value) (uint32_t)(value), (uint32_t)((uint64_t)(value) >> 32)

struct search {
    struct sb_arena *arena;
    struct sb_device *device;
    const struct sb_paused *paused;
    bool read_running;
    uint64_t works; /* that have been listed */
    struct sb_command_hits found;
    struct sb_memo watches; /* struct sb_watch_shares, by watch */
    struct sb_memo shares;  /* struct sb_share, by context address and counter */
    struct sb_memo tallies; /* struct command_news, by context address */
};

struct command_news {
    bool has_any;
    struct sb_tally tally;
};

/* One site's counter in one context. */
struct counter {
    struct sb_pipeline *pipeline;
    struct sb_watch *watch;
    uint32_t site;
    VkDeviceAddress address; /* of the context */
    volatile uint32_t *words;
    uint64_t *counted;
};

static uint64_t new_hits(const struct search *search, const struct counter *counter)
{
    uint64_t hits = sb_context_new_hits(&(struct sb_channel){0}, counter->words,
                                        &(struct sb_site_reader){*counter->counted, 0});
    return hits && sb_counts_stand(search->device, counter->watch, hits) ? hits : 0;
}

static bool is_own(const struct counter *counter)
{
    return counter->address == counter->watch->context->address;
}

static bool goes_by_records(const struct search *search, const struct sb_watch *watch)
{
    return search->device->lost || watch->has_lost_counts;
}

static struct sb_harvest salvage(struct search *search, const struct sb_watch *watch, uint32_t site)
{
    return sb_context_salvage(search->arena, &watch->plan.sites.items[site].channel,
                              watch->rings->words, watch->sites[site].reader);
}

/* Each site has one counter of its own, so its ring is not searched for every command. */
static bool has_uncounted_records(struct search *search, const struct counter *counter)
{
    if (!is_own(counter))
        return false;
    if (search->read_running)
        sb_counts_stand(search->device, counter->watch, 0);
    return goes_by_records(search, counter->watch) &&
           salvage(search, counter->watch, counter->site).payloads.count;
}

static struct sb_watch_shares *shares_of(struct search *search, const struct sb_watch *watch)
{
    return SB_MEMO(search->arena, &search->watches, struct sb_watch_shares,
                   HALVES((uintptr_t)watch));
}

static struct command_news *news_of(struct search *search, VkDeviceAddress address)
{
    return SB_MEMO(search->arena, &search->tallies, struct command_news, HALVES(address));
}

static struct sb_share *share_of(struct search *search, const struct sb_watch *watch, uint32_t site,
                                 VkDeviceAddress address)
{
    return SB_MEMO(search->arena, &search->shares, struct sb_share, HALVES(address),
                   watch->plan.by_command.first_word, site);
}

static void note_news(struct search *search, const struct counter *counter)
{
    if (!new_hits(search, counter) && !has_uncounted_records(search, counter) &&
        !sb_is_paused_at(search->paused, counter->watch, counter->site))
        return;
    struct sb_watch_shares *shares = shares_of(search, counter->watch);
    if (!shares->watch) {
        *shares = (struct sb_watch_shares){
            counter->pipeline, counter->watch,
            sb_alloc(search->arena, counter->watch->plan.sites.count, sizeof *shares->sites)};
        SB_PUSH(search->arena, search->found.watches, shares);
    }
    shares->sites[counter->site].has_news = true;
}

static void note_count(struct search *search, const struct counter *counter)
{
    uint64_t hits = new_hits(search, counter);
    const struct sb_watch_shares *shares = hits ? shares_of(search, counter->watch) : NULL;
    if (!shares || !shares->watch || !shares->sites[counter->site].has_news)
        return;
    share_of(search, counter->watch, counter->site, counter->address)->hits = hits;
    news_of(search, counter->address)->has_any = true;
}

/* That of the command whose record it is. With no record, the pipeline's own. */
static struct sb_share *share_with(struct search *search, const struct sb_watch *watch,
                                   uint32_t site, const uint32_t *payload)
{
    uint32_t at = sb_payload_words(&watch->plan, &watch->plan.sites.items[site]);
    VkDeviceAddress address = payload ? payload[at] | (VkDeviceAddress)payload[at + 1] << 32 : 0;
    /* It is only a key: a record of no command in flight is never shown. */
    address = address ? address : watch->context->address;
    news_of(search, address)->has_any = true;
    return share_of(search, watch, site, address);
}

static void note_records(struct search *search, const struct sb_watch_shares *shares, uint32_t site)
{
    const struct sb_watch *watch = shares->watch;
    const struct sb_planned_site *planned = &watch->plan.sites.items[site];
    struct sb_harvest *harvest = &shares->sites[site].harvest;
    *harvest = goes_by_records(search, watch)
                   ? salvage(search, watch, site)
                   : sb_context_peek(search->arena, &planned->channel, watch->context->words,
                                     watch->rings->words, watch->sites[site].reader,
                                     planned->channel.slots);
    harvest->reader.counted = watch->sites[site].reader.counted;
    SB_EACH (payload, harvest->payloads) {
        struct sb_share *share = share_with(search, watch, site, *payload);
        SB_PUSH(search->arena, share->payloads, *payload);
    }
    const struct sb_harvest *paused = &search->paused->harvest;
    if (sb_is_paused_at(search->paused, watch, site))
        share_with(search, watch, site, paused->payloads.count ? *paused->payloads.items : NULL)
            ->has_paused = true;
}

/* Completes and lists the counter's share, if it has one and is met for the first time. */
static void list_share(struct search *search, const struct counter *counter)
{
    const struct sb_watch_shares *shares = shares_of(search, counter->watch);
    if (!shares->watch || !shares->sites[counter->site].has_news)
        return;
    struct sb_share *share = share_of(search, counter->watch, counter->site, counter->address);
    if (share->hits < share->payloads.count)
        share->hits = share->payloads.count;
    if ((!share->hits && !share->has_paused) || share->counter)
        return;
    share->counter = counter->words;
    share->counted = counter->counted;
    struct sb_pipeline *pipeline = counter->pipeline;
    if (!pipeline->tally)
        pipeline->tally = sb_alloc(search->arena, 1, sizeof *pipeline->tally);
    share->tally = is_own(counter) ? pipeline->tally : &news_of(search, counter->address)->tally;
    SB_PUSH(search->arena, shares->sites[counter->site].shares, share);
}

typedef void counter_visitor(struct search *search, const struct counter *counter);

/* With no command, the counters in the watch's own context. */
static void visit_watch(struct search *search, struct counter counter,
                        const struct sb_command_context *command, uint32_t first_word,
                        counter_visitor *visit)
{
    struct sb_watch *watch = counter.watch;
    for (uint32_t sites = sb_sites_in_use(watch); counter.site < sites; counter.site++) {
        uint32_t word = counter.site * SB_COMMAND_WORDS;
        if (command) {
            word += first_word;
            counter.address = command->address;
            counter.words = command->words + word;
            counter.counted = command->counted + word / SB_COMMAND_WORDS;
        } else {
            counter.address = watch->context->address;
            counter.words = watch->rings->words + watch->plan.by_command.own_word + word;
            counter.counted = &watch->sites[counter.site].reader.counted;
        }
        visit(search, &counter);
    }
}

static void visit_counters(struct search *search, struct sb_pipeline *pipeline,
                           const struct sb_command_context *command, counter_visitor *visit)
{
    uint32_t split_word = 0;
    for (size_t n = 0; n <= pipeline->libraries.count; n++) {
        struct sb_pipeline *part = sb_part_of(pipeline, n);
        for (struct sb_watch *watch = part->watches; watch; watch = watch->next) {
            const struct sb_command_counting *plan = &watch->plan.by_command;
            if (plan->is_on && part->readback == search->device->watches->readbacks)
                visit_watch(search, (struct counter){part, .watch = watch}, command,
                            plan->is_split ? split_word : plan->first_word, visit);
            split_word += plan->is_split ? (uint32_t)watch->plan.sites.count * SB_COMMAND_WORDS : 0;
        }
    }
}

/* `uses` are those of the contexts' recording, as the submitted one has them. */
static void visit_commands(struct search *search, const struct sb_place *place,
                           const struct sb_command_contexts *contexts, const struct sb_use *uses,
                           counter_visitor *visit)
{
    SB_EACH (command, contexts->commands) {
        const struct sb_use *use = &uses[command->use];
        if (visit == list_share) {
            struct command_news *news = news_of(search, command->address);
            if (!news->has_any)
                continue;
            sb_merge_use(search->arena, search->device, &news->tally, place, use);
            news->tally.command.index = command->index;
            news->tally.command.candidates = 1;
            /* A secondary's commands count from 0 again, and its uses lie among the primary's. */
            uint64_t position = (uint64_t)(use - place->work->recording->uses.items);
            news->tally.command.order =
                search->works << 48 | (position & 0xffffff) << 24 | (command->index & 0xffffff);
            if (use->pipeline->libraries.count)
                news->tally.linked =
                    (struct sb_object){use->pipeline->named.handle,
                                       sb_copy_string(search->arena, use->pipeline->named.name)};
        }
        visit_counters(search, use->pipeline, command, visit);
    }
}

static void visit_all(struct search *search, enum sb_progress least, counter_visitor *visit)
{
    SB_EACH_WORK (at, search->device, least) {
        const struct sb_recording *recording = at.work->recording;
        search->works += visit == list_share;
        if (recording->contexts) {
            visit_commands(search, &at, recording->contexts, recording->uses.items, visit);
            SB_EACH (execution, recording->contexts->executions)
                visit_commands(search, &at, execution->recording->contexts,
                               recording->uses.items + execution->first_use, visit);
        }
        SB_EACH (use, recording->uses)
            visit_counters(search, use->pipeline, NULL, visit);
    }
    /* The layer may have lost track of some work. */
    for (struct sb_pipeline *pipeline = search->device->watches->list;
         pipeline && search->read_running; pipeline = pipeline->next)
        visit_counters(search, pipeline, NULL, visit);
}

struct sb_command_hits sb_find_command_hits(struct sb_arena *arena, struct sb_device *device,
                                            const struct sb_paused *paused, bool read_running)
{
    struct search search = {arena, device, paused, .read_running = read_running};
    visit_all(&search, read_running ? SB_RUNNING : SB_MAYBE_DONE, note_news);
    if (!search.found.watches.count)
        return search.found;
    visit_all(&search, SB_RUNNING, note_count);
    SB_EACH (shares, search.found.watches)
        for (uint32_t site = 0; site < (*shares)->watch->plan.sites.count; site++)
            if ((*shares)->sites[site].has_news)
                note_records(&search, *shares, site);
    visit_all(&search, SB_RUNNING, list_share);
    return search.found;
}

void sb_take_shares(const struct sb_watch_shares *watch, uint32_t site)
{
    const struct sb_site_shares *shares = &watch->sites[site];
    sb_context_take(&watch->watch->plan.sites.items[site].channel, watch->watch->context->words,
                    &watch->watch->sites[site].reader, &shares->harvest);
    SB_EACH (share, shares->shares) {
        *(*share)->counted += (*share)->hits;
        (*share)->counter[SB_COMMAND_WINDOW] = (*share)->counter[SB_COMMAND_TICKETS];
    }
}
