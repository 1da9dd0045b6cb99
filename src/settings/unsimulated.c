#include "settings/unsimulated.h"

#include "base/text.h"
#include "settings/settings.h"

#include <strings.h>

#define VSM SETTING_PREFIX

const UnsimulatedVariable unsimulated_variables[] = {
    // Pages and their cache
    {VSM "AllocatePagePoolAsReservedResource", "1"},
    {VSM "DynamicDeallocationMode", "0"},
    {VSM "Cache.CPUCullInvalidationsOutsideLightRadius", "1"},
    {"landscape.AllowNonNaniteVirtualShadowMapInvalidation", "1"},
    {VSM "DynamicRes.LoadBudget", "0"},
    {VSM "DynamicRes.TimeBudgetMs", "0"},
    {VSM "DynamicRes.MaxComputeResolutionLodBiasDirectional", "99999"},
    {VSM "DynamicRes.MaxComputeResolutionLodBiasLocal", "99999"},
    {VSM "DynamicRes.PerVSMBiasHistoryWeight", "0.9"},

    // Clipmaps
    {VSM "Clipmap.CullDynamicTightly", "1"},
    {VSM "Clipmap.UseConservativeCulling", "0"},
    {VSM "Clipmap.MinCameraViewportWidth", "0"},
    {VSM "Clipmap.WPODisableDistance.InvalidateOnScaleChange", "0"},
    {"r.Ortho.VSM.EstimateClipmapLevels", "1"},
    {"r.Ortho.VSM.ClipmapLODBias", "0"},
    {"r.Ortho.VSM.ProjectViewOrigin", "1"},
    {"r.Ortho.VSM.RayCastViewOrigin", "1"},
    {"r.FirstPerson.SelfShadow", "0"},
    {"r.FirstPerson.Shadow.Virtual.Clipmap", "1"},
    {"r.FirstPerson.Shadow.Virtual.Clipmap.FirstLevel", "8"},
    {"r.FirstPerson.Shadow.Virtual.Clipmap.LastLevel", "18"},
    {"r.FirstPerson.Shadow.Virtual.Clipmap.RequestMinLevelClamp", "8"},

    // Which lights get maps, and what else requests pages
    {"r.MegaLights.DirectionalLights", "0"},
    {"r.MegaLights.DefaultShadowMethod", "0"},
    {"r.MegaLights.VSM.MarkPages", "1"},
    {"r.VolumetricFog", "1"},
    {"r.DepthOfFieldQuality", "2"},
    {"r.AntiAliasingMethod", "4"},
    {"r.ScreenPercentage.Auto.PixelCountMultiplier", "1"},
    {"r.ScreenPercentage.Default.Desktop.Mode", "1"},
    {"r.ScreenPercentage.Default.Mobile.Mode", "0"},
    {"r.ScreenPercentage.Default.PathTracer.Mode", "0"},
    {"r.ScreenPercentage.Default.VR.Mode", "0"},

    // Which casters are drawn, and in what detail
    {"r.SceneCulling.MinCellSize", "4096"},
    {"r.Shadow.DistanceScale", "1"},
    {"r.Shadow.LODDistanceFactor", "1"},
    {"r.Shadow.FarShadow.LODDistanceFactor", "1"},
    {VSM "UseFarShadowCulling", "1"},
    {VSM "NonNanite.Batch", "1"},
    {VSM "NonNanite.SinglePassBatched", "1"},
    {"foliage.DensityScale", "1"},
    {"foliage.LODDistanceScale", "1"},
    {"foliage.ApplyViewOcclusionCullToShadow", "1"},

    // Nanite
    {"r.Nanite", "1"},
    {"r.Nanite.ForceEnableMeshes", "0"},
    {"r.Nanite.Tessellation", "1"},
    {"r.Nanite.MaxPixelsPerEdge", "1"},
    {"r.Nanite.MinPixelsPerEdgeHW", "32"},
    {"r.Nanite.MaxVisibleClusters", "4194304"},
    {"r.Nanite.MaxCandidateClusters", "16777216"},
    {"r.Nanite.LargePageRectThreshold", "128"},
    {"r.Nanite.Culling.HZB", "1"},
    {"r.Nanite.Culling.TwoPass", "1"},
    {"r.Nanite.Culling.DrawDistance", "1"},
    {"r.Nanite.Culling.WPODisableDistance", "1"},
    {"r.Nanite.ShadowRaster.TimeBudgetMs", "0"},
    {"r.Nanite.ShadowRaster.PixelsPerEdgeScaling", "100"},
    {"r.Shadow.Nanite", "1"},
    {"r.Shadow.NaniteUseHZB", "1"},
    {"r.Shadow.NaniteUpdateStreaming", "1"},
    {"r.Shadow.SkipCullingNaniteMeshes", "1"},
    {VSM "Nanite.MaterialVisibility", "0"},
    {VSM "Nanite.AllowMultipassViews", "1"},
    {VSM "Nanite.AllowTessellationDirectional", "1"},
    {VSM "Nanite.AllowTessellationLocal", "1"},

    // Projection
    {VSM "OnePassProjection", "1"},
    {VSM "ForcePerLightShadowMaskClear", "0"},
    {VSM "ScreenRayLength", "0.015"},
    {VSM "SubsurfaceShadowMinSourceAngle", "5"},
    {VSM "SMRT.SamplesPerRayHair", "1"},
    {VSM "SMRT.TexelDitherScaleDirectional", "2"},
    {VSM "SMRT.TexelDitherScaleLocal", "2"},
    {VSM "SMRT.ExtrapolateMaxSlopeDirectional", "5"},
    {VSM "SMRT.ExtrapolateMaxSlopeLocal", "0.05"},
    {VSM "SMRT.MaxSlopeBiasLocal", "50"},
    {VSM "PrefilteredDistant", "0"},
    {VSM "PrefilteredDistant.ProjectEnable", "0"},
    {VSM "PrefilteredDistant.HistoryBlendFactor", "0.87"},
    {"r.Water.SingleLayer.VSMFiltering", "0"},
    {"r.Water.SingleLayer.ShadersSupportVSMFiltering", "0"},

    // The scalability groups that hold some of the above
    {"sg.ViewDistanceQuality", "3"},
    {"sg.FoliageQuality", "3"},
    {"sg.PostProcessQuality", "3"},
    {"sg.ViewDistanceQuality.NumLevels", "5"},
    {"sg.ShadowQuality.NumLevels", "5"},

    // Diagnostics
    {VSM "AllowScreenOverflowMessages", "1"},
    {VSM "AccumulateStats", "0"},
    {VSM "ShowStats", "0"},
    {VSM "ShowClipmapStats", "-1"},
    {VSM "ShowLightDrawEvents", "0"},
    {VSM "Stats.Sections", "all"},
    {VSM "Visualize.LightName", ""},
    {VSM "DebugDrawFroxelRange", "20"},
    {VSM "NonNanite.NumPageAreaDiagSlots", "0"},
    {VSM "NonNanite.LargeInstancePageAreaThreshold", "-1"},
    {"r.Shadow.Scene.DebugDrawLightActiveStateTracking", "0"},
    {VSM "Stats*", "0"},
    {VSM "Visualize*", "0"},
    {VSM "Debug*", "0"},
    {VSM "Cache.Debug*", "0"},

    // Families whose members differ between versions of the engine
    {VSM "Nanite.*", NULL},
    {VSM "PrefilteredDistant.*", NULL},
    {VSM "SMRT.*", NULL},
    {NULL, NULL},
};

bool unsimulated_is_pattern(const UnsimulatedVariable *variable) {
    return text_ends_with(variable->name, "*");
}

bool unsimulated_is_default(const UnsimulatedVariable *variable, const char *value) {
    double initial = 0, number = 0;
    if (!variable->initial)
        return false;
    if (setting_parse_number(variable->initial, &initial) && setting_parse_number(value, &number))
        return number == initial;
    return strcasecmp(variable->initial, value) == 0;
}
