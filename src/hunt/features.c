/* Which features a hunt's targets have: those with which each passes a small shader that uses it.
 */
#include "hunt/campaign.h"

typedef struct {
    sm_feature feature;
    uint32_t minor_version;
    bool is_fragment;
    const char *preamble, *declarations, *code; /* the code makes %out of the word %in */
} sample;

#define ROUND_TRIP "%x = OpUConvert %t %in\n%y = OpIMul %t %x %x\n%out = OpUConvert %word %y\n"
#define SUM "%out = OpIAdd %word %in %three\n"

static const sample samples[] = {
    {SM_FEATURE_INT8, 3, false, "OpCapability Int8\n", "%t = OpTypeInt 8 0\n", ROUND_TRIP},
    {SM_FEATURE_INT16, 3, false, "OpCapability Int16\n", "%t = OpTypeInt 16 0\n", ROUND_TRIP},
    {SM_FEATURE_INT64, 3, false, "OpCapability Int64\n", "%t = OpTypeInt 64 0\n", ROUND_TRIP},
    {SM_FEATURE_FLOAT64, 3, false, "OpCapability Float64\n", "%t = OpTypeFloat 64\n",
     "%x = OpConvertUToF %t %in\n%out = OpConvertFToU %word %x\n"},
    {SM_FEATURE_SUBGROUPS, 3, false,
     "OpCapability GroupNonUniformVote\nOpCapability GroupNonUniformBallot\n"
     "OpCapability GroupNonUniformArithmetic\nOpCapability GroupNonUniformShuffle\n"
     "OpCapability GroupNonUniformShuffleRelative\n",
     "",
     "%x = OpGroupNonUniformShuffleXor %word %three %in %zero\n"
     "%y = OpGroupNonUniformUMax %word %three Reduce %x\n"
     "%out = OpGroupNonUniformBroadcastFirst %word %three %y\n"},
    {SM_FEATURE_CLUSTERS, 3, false, "OpCapability GroupNonUniformClustered\n",
     "%one = OpConstant %word 1\n",
     "%out = OpGroupNonUniformIAdd %word %three ClusteredReduce %in %one\n"},
    {SM_FEATURE_DEMOTE, 3, true,
     "OpCapability DemoteToHelperInvocation\n"
     "OpExtension \"SPV_EXT_demote_to_helper_invocation\"\n",
     "", "OpDemoteToHelperInvocation\n" SUM},
    {SM_FEATURE_TERMINATE, 3, true, "OpExtension \"SPV_KHR_terminate_invocation\"\n",
     "%bool = OpTypeBool\n",
     "%ends = OpIEqual %bool %in %three\nOpSelectionMerge %rest None\n"
     "OpBranchConditional %ends %end %rest\n%end = OpLabel\nOpTerminateInvocation\n"
     "%rest = OpLabel\n" SUM},
    {SM_FEATURE_NON_SEMANTIC, 3, false,
     "OpExtension \"SPV_KHR_non_semantic_info\"\n%set = OpExtInstImport \"NonSemantic.Remarks\"\n",
     "", "%remark = OpExtInst %void %set 1 %in\n" SUM},
    {SM_FEATURE_SPIRV_1_4, 4, false, "", "", SUM},
    {SM_FEATURE_SPIRV_1_5, 5, false, "", "", SUM},
    {SM_FEATURE_SPIRV_1_6, 6, false, "", "", SUM},
};

static void write_sample(const sample *s, sm_text *text)
{
    sm_text_format(text, "; Version: 1.%u\nOpCapability Shader\n%s", s->minor_version, s->preamble);
    sm_text_format(text,
                   "OpMemoryModel Logical GLSL450\nOpEntryPoint %s %%main \"main\" %s\n"
                   "OpExecutionMode %%main %s\n",
                   s->is_fragment ? "Fragment" : "GLCompute", s->minor_version >= 4 ? "%data" : "",
                   s->is_fragment ? "OriginUpperLeft" : "LocalSize 1 1 1");
    sm_text_add(text, "OpDecorate %Data Block\nOpMemberDecorate %Data 0 Offset 0\n"
                      "OpDecorate %data DescriptorSet 0\nOpDecorate %data Binding 0\n"
                      "%void = OpTypeVoid\n%procedure = OpTypeFunction %void\n"
                      "%word = OpTypeInt 32 0\n%Data = OpTypeStruct %word\n"
                      "%to_data = OpTypePointer StorageBuffer %Data\n"
                      "%to_word = OpTypePointer StorageBuffer %word\n"
                      "%data = OpVariable %to_data StorageBuffer\n"
                      "%zero = OpConstant %word 0\n%three = OpConstant %word 3\n");
    sm_text_add(text, s->declarations);
    sm_text_add(text, "%main = OpFunction %void None %procedure\n%entry = OpLabel\n"
                      "%at = OpAccessChain %to_word %data %zero\n%in = OpLoad %word %at\n");
    sm_text_add(text, s->code);
    sm_text_add(text, "OpStore %at %out\nOpReturn\nOpFunctionEnd\n");
}

static bool load_sample(const sample *s, sm_shader *shader, sm_error *error)
{
    sm_text text = {0};
    write_sample(s, &text);
    sm_bytes bytes = {(uint8_t *)text.items, .count = text.count};
    bool ok = sm_shader_read(shader, "feature.spvasm", &bytes, error) &&
              sm_shader_validate(shader, (sm_environment){0}, error);
    sm_vector_free(&text);
    return ok;
}

/* Takes the features that the target lacks out of the campaign's. */
static bool try_samples(sm_hunter *hunter, const sm_target *target)
{
    sm_campaign *campaign = hunter->campaign;
    sm_text lacking = {0};
    bool ok = true;
    for (const sample *s = samples; ok && s < samples + SM_COUNT_OF(samples); s++) {
        sm_shader shader = {0};
        if (!(campaign->features & s->feature))
            continue;
        ok =
            load_sample(s, &shader, &hunter->error) && sm_compile_as_it_is(hunter, target, &shader);
        sm_shader_free(&shader);
        if (!ok || sm_has_passed(hunter->trial.result) || hunter->trial.result == SM_INTERRUPTED)
            continue;
        /* A later version would let in the earlier one, and a hang is too dear to meet again. */
        bool ends_trying = s->minor_version >= 4 || hunter->trial.result == SM_TIMEOUT;
        for (const sample *lost = s; lost < (ends_trying ? samples + SM_COUNT_OF(samples) : s + 1);
             lost++) {
            campaign->features &= ~(uint32_t)lost->feature;
            sm_text_format(&lacking, lacking.count ? ", %s" : "%s", sm_feature_name(lost->feature));
        }
    }
    if (ok && lacking.count)
        sm_warn(campaign->options->progress, "variants go without what %s does not take: %s",
                target->name, lacking.items);
    sm_vector_free(&lacking);
    return ok;
}

bool sm_probe_features(sm_hunter *hunter)
{
    sm_campaign *campaign = hunter->campaign;
    const sm_hunt_options *options = campaign->options;
    campaign->features = options->fuzzing.features;
    if (!options->probes_features || options->fuzzing.classic || options->fuzzing.for_wgsl)
        return true;
    campaign->features = SM_ALL_FEATURES;
    for (uint32_t i = 0; i < options->targets.count; i++)
        if (!try_samples(hunter, &options->targets.items[i]))
            return false;
    return true;
}
