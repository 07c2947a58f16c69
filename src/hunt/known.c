#include "hunt/known.h"

#include <string.h>

#include "base/file.h"
#include "hunt/record.h"
#include "hunt/shape.h"

enum {
    MOST_ALIASES = 1 << 14
};

static const char *path_of(sm_campaign *campaign, const char *dir, const char *name)
{
    return sm_arena_format(&campaign->arena, "%s/%s%s", campaign->options->folder, dir, name);
}

static bool is_on_ignore_list(const sm_campaign *campaign, const char *signature)
{
    for (uint32_t i = 0; i < campaign->options->ignored.count; i++)
        if (strstr(signature, campaign->options->ignored.items[i]))
            return true;
    return false;
}

static void recall(sm_campaign *campaign, const sm_finding *finding)
{
    sm_targets targets = campaign->options->targets;
    for (uint32_t i = 0; i < targets.count; i++) {
        if (strcmp(targets.items[i].name, finding->fault.target) != 0)
            continue;
        /* One whose folder is gone, or older than records, is made anew when it is next met. */
        if (finding->standing != SM_OUR_BUG &&
            !sm_file_exists(path_of(campaign, finding->dir, "/" SM_RECORD_NAME)))
            continue;
        sm_known *known = sm_arena_new(&campaign->arena, sm_known, 1);
        known->finding = *finding;
        known->kinds = "";
        known->is_ignored = is_on_ignore_list(campaign, finding->fault.signature);
        known->is_to_resume =
            finding->standing == SM_FINDING && !finding->is_finished && !known->is_ignored;
        sm_list_push(&campaign->arena, &campaign->known, known);
    }
}

bool sm_recall_findings(sm_campaign *campaign, sm_error *error)
{
    sm_report earlier;
    if (!sm_store_report(campaign->store, &campaign->arena, &earlier, error))
        return false;
    for (uint32_t i = 0; i < earlier.findings.count; i++)
        recall(campaign, &earlier.findings.items[i]);
    for (uint32_t i = 0; i < earlier.set_apart.count; i++)
        recall(campaign, &earlier.set_apart.items[i]);
    return true;
}

static bool is_of(const sm_known *known, const sm_target *target, sm_trial_result kind)
{
    return strcmp(known->finding.fault.target, target->name) == 0 &&
           strcmp(known->finding.fault.kind, sm_trial_result_name(kind)) == 0;
}

sm_known *sm_find_known(const sm_campaign *campaign, const sm_case *c, const sm_known *self)
{
    bool goes_by_shape = sm_is_mute(c->kind) && c->standing != SM_OUR_BUG;
    sm_arena arena = {0};
    sm_shape shape = {c->signature.text, goes_by_shape ? sm_kinds_of_case(c, &arena) : ""};
    sm_known *alike = NULL;
    for (uint32_t i = 0; i < campaign->known.count; i++) {
        sm_known *known = campaign->known.items[i];
        const char *signature = known->finding.fault.signature;
        if (known == self || !is_of(known, c->order.target, c->kind))
            continue;
        /* A case that is still large has the operations of many another. */
        if (strcmp(signature, c->signature.text) == 0 ||
            (!alike && goes_by_shape && known->finding.is_finished &&
             known->finding.standing == c->standing &&
             sm_is_same_shape((sm_shape){signature, known->kinds}, shape)))
            alike = known;
    }
    sm_arena_free(&arena);
    return alike;
}

static bool has_room(sm_campaign *campaign, const sm_target *target)
{
    uint32_t folders = 0, most = campaign->options->most_findings;
    for (uint32_t i = 0; i < campaign->known.count; i++) {
        const sm_known *known = campaign->known.items[i];
        folders += (known->finding.dir || known->is_busy) &&
                   strcmp(known->finding.fault.target, target->name) == 0;
    }
    bool *is_full = &campaign->targets[sm_index_of(campaign, target)].is_full;
    if (folders >= most && !*is_full)
        sm_warn(campaign->options->progress,
                "%s has reached --max-findings (%u), so its new faults are only counted",
                target->name, most);
    *is_full = folders >= most;
    return !*is_full;
}

uint32_t sm_count_findings(const sm_campaign *campaign)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < campaign->known.count; i++) {
        const sm_known *known = campaign->known.items[i];
        count += known->finding.dir && known->finding.standing == SM_FINDING &&
                 (campaign->options->is_triage ? known->is_met : !known->is_ignored);
    }
    return count;
}

sm_known *sm_add_known(sm_campaign *campaign, const sm_case *c)
{
    bool is_ignored = is_on_ignore_list(campaign, c->signature.text);
    if (!is_ignored && !has_room(campaign, c->order.target))
        return NULL;
    sm_known *known = sm_arena_new(&campaign->arena, sm_known, 1);
    known->finding = sm_finding_of(c, &campaign->arena);
    known->finding.dir = NULL;
    known->kinds = sm_kinds_of_case(c, &campaign->arena);
    known->is_ignored = is_ignored;
    sm_list_push(&campaign->arena, &campaign->known, known);
    return known;
}

bool sm_may_be_known(const sm_campaign *campaign, const sm_target *target, const char *operations)
{
    for (uint32_t i = 0; i < campaign->known.count; i++)
        if (is_of(campaign->known.items[i], target, SM_WRONG_RESULT) &&
            sm_may_have_shape(operations, campaign->known.items[i]->finding.fault.signature))
            return true;
    return false;
}

sm_known *sm_known_by_alias(const sm_campaign *campaign, uint32_t alias)
{
    uint32_t position = sm_map_get(&campaign->aliases, alias);
    return position ? campaign->known.items[position - 1] : NULL;
}

void sm_add_alias(sm_campaign *campaign, uint32_t alias, const sm_known *known)
{
    for (uint32_t i = 0; i < campaign->known.count && campaign->aliases.count < MOST_ALIASES; i++)
        if (campaign->known.items[i] == known)
            sm_map_put(&campaign->aliases, alias, i + 1);
}

/* The folder comes before its row and goes after it, so that no row ever lacks its folder. */
bool sm_store_known(sm_campaign *campaign, sm_known *known, const sm_case *c, const char *complete,
                    sm_error *error)
{
    sm_finding old = known->finding, new = sm_finding_of(c, &campaign->arena);
    if (!sm_place_folder(complete, path_of(campaign, new.dir, ""), error) ||
        !sm_store_rename(campaign->store, old.fault, new.fault.signature, error) ||
        !sm_store_put(campaign->store, &new, error))
        return false;
    if (old.dir && strcmp(old.dir, new.dir) != 0)
        sm_remove_tree(path_of(campaign, old.dir, ""));
    uint32_t *findings = &campaign->status.targets[sm_index_of(campaign, c->order.target)].findings;
    bool was_finding = old.dir && old.standing == SM_FINDING;
    if (new.standing == SM_FINDING && !was_finding)
        ++*findings;
    else if (*findings && was_finding && new.standing != SM_FINDING)
        --*findings;
    known->finding = new;
    return true;
}

bool sm_withdraw_known(sm_campaign *campaign, sm_known *known, sm_error *error)
{
    if (!sm_store_remove(campaign->store, known->finding.fault, error))
        return false;
    sm_remove_tree(path_of(campaign, known->finding.dir, ""));
    known->finding = (sm_finding){.fault = {"", "", ""}};
    return true;
}
