using UnrealBuildTool;

public class SinewEditor : ModuleRules
{
    public SinewEditor(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        // Files keep their helpers in unnamed namespaces, which a unity build would merge.
        bUseUnity = false;
        PublicDependencyModuleNames.AddRange(new[] { "Core", "CoreUObject", "Engine", "SinewRuntime" });
        PrivateDependencyModuleNames.AddRange(new[]
        {
            "AnimationBlueprintLibrary", "AnimationCore", "AssetRegistry", "AssetTools", "ContentBrowser", "IKRig",
            "IKRigEditor", "ImageCore", "MeshDescription", "PhysicsCore", "Projects", "PropertyEditor",
            "SkeletalMeshDescription", "SkeletalMeshUtilitiesCommon", "Slate", "SlateCore", "StaticMeshDescription",
            "ToolMenus", "ToolWidgets", "UnrealEd",
        });
    }
}
