#include "SinewEditorLibrary.h"

#include "AnimPose.h"
#include "Animation/AnimData/IAnimationDataController.h"
#include "Animation/AnimData/IAnimationDataModel.h"
#include "Animation/AnimSequence.h"
#include "Animation/MorphTarget.h"
#include "Animation/Skeleton.h"
#include "AssetImportTask.h"
#include "AssetToolsModule.h"
#include "Engine/SkeletalMesh.h"
#include "Engine/StaticMesh.h"
#include "IAssetTools.h"
#include "Interfaces/IPluginManager.h"
#include "Misc/Paths.h"
#include "Modules/ModuleManager.h"
#include "ScopedTransaction.h"
#include "SinewAction.h"
#include "SinewAssets.h"
#include "SinewConvert.h"
#include "SinewDescriptions.h"
#include "SinewMaterials.h"
#include "SinewOptions.h"
#include "SkeletalMeshTypes.h"
#include "StaticMeshResources.h"
#include "UObject/StrongObjectPtr.h"

#define LOCTEXT_NAMESPACE "Sinew"

static_assert(static_cast<uint32>(ESinewPlan::Other) == SINEW_PLAN_OTHER);
static_assert(static_cast<uint32>(ESinewAxis::NegativeZ) == SINEW_AXIS_NEGATIVE_Z);

namespace {

template <typename T> const T& OrDefault(const T* Options) { return Options ? *Options : *GetDefault<T>(); }

IAssetTools& AssetTools() { return FModuleManager::LoadModuleChecked<FAssetToolsModule>("AssetTools").Get(); }

FVector BuildScaleOf(const UStaticMesh& Mesh) { return Mesh.GetSourceModel(0).BuildSettings.BuildScale3D; }

Sinew::FImportSettings SettingsOf(const USinewRigOptions& Options) {
    Sinew::FImportSettings Settings;
    Settings.Height = Options.Height;
    Settings.Plan = static_cast<uint32>(Options.BodyPlan);
    Settings.Up = static_cast<uint32>(Options.UpAxis);
    Settings.Forward = static_cast<uint32>(Options.ForwardAxis);
    Settings.MaxBones = static_cast<uint32>(Options.MaxBones);
    Settings.Influences = static_cast<uint32>(Options.Influences);
    Settings.bTwist = Options.bTwistBones;
    Settings.bChains = Options.bChains;
    Settings.bFace = Options.bFace;
    Settings.bVisemes = Options.bVisemes;
    Settings.bOpenFace = Options.bOpenFace;
    for (const FSinewLevel& Level : Options.Levels) {
        Settings.Levels.push_back({static_cast<uint32>(std::max(Level.Triangles, 0)),
                                   static_cast<uint32>(Level.Influences), Level.bDropFingers, Level.bDropTwist,
                                   Level.bDropFace});
    }
    Settings.bReplaceFullMesh = Options.bReplaceFullMesh;
    Settings.bSplitHead = Options.bSplitHead;
    Settings.bCollision = Options.bCollision;
    Settings.bGaits = Options.bGaits;
    Settings.bRootMotion = Options.bRootMotion;
    Settings.bMatchPose = Options.bMatchPose;
    if (Options.Skeleton) Settings.Skeleton = Sinew::BonesOf(Options.Skeleton->GetReferenceSkeleton());
    return Settings;
}

FSinewReport Rig(FSinewAction& Action, const TArray<UStaticMesh*>& Parts, const USinewRigOptions& Options) {
    if (Parts.IsEmpty() || Parts.Contains(nullptr)) return Action.Fail("a static mesh is needed");
    FSinewJoinedMesh Joined(Parts);
    if (Joined.Lods.IsEmpty()) return Action.Fail("it has no source geometry, as a cooked mesh has not");
    for (const UStaticMesh* Part : Parts) {
        if (!BuildScaleOf(*Part).Equals(BuildScaleOf(*Parts[0]))) return Action.Fail("the parts' build scales differ");
    }
    Sinew::FImportSettings Settings = SettingsOf(Options);
    Settings.Scale = Sinew::ToVec(FVector3f(BuildScaleOf(*Parts[0])));
    if (Options.bFace) Settings.Slots = SinewMaterials::Read(Joined.Materials, Options.bOpenFace);
    const bool bMakesLevels = !Options.Levels.IsEmpty(), bLooks = Options.bFace || Options.bSplitHead || bMakesLevels;
    std::vector<Sinew::FSource> Sources;
    for (const FMeshDescription& Lod : Joined.Lods) Sources.push_back(SinewDescriptions::ReadGeometry(Lod, bLooks));
    Sinew::FImported Character;
    if (!Action.ReadFile(Options.EditsFile.FilePath, Settings.Edits) ||
        !Sinew::Import(Action.Session, Sources, Settings, Character)) {
        return Action.Finish();
    }

    USkeletalMesh* const Mesh = SinewAssets::MakeMesh(Action, Joined, Character, Options.Skeleton);
    if (!Mesh) return Action.Finish();
    const FStaticMeshRenderData* const Drawn = Parts[0]->GetRenderData();
    for (int32 Lod = 1; (Drawn || bMakesLevels) && Lod < Joined.Lods.Num(); ++Lod) {
        Mesh->GetLODInfo(Lod)->ScreenSize.Default =
            bMakesLevels ? 1.0f / static_cast<float>(1 << Lod) : Drawn->ScreenSize[Lod].Default;
    }
    if (!bMakesLevels && Joined.Lods.Num() < Parts[0]->GetNumSourceModels()) {
        Action.Session.Warn(
            "LODs that the engine generated were left out: add them in the skeletal mesh's LOD settings");
    }
    if (!Character.Blob.empty()) {
        SinewAssets::MakeCollisionData(Action, *Mesh, Character.Blob);
        SinewAssets::MakePhysicsAsset(Action, *Mesh, Character);
    }
    if (Options.Skeleton && Options.bSetTranslationRetargeting)
        SinewAssets::SetTranslationModes(*Options.Skeleton, Character.Bones);
    Mesh->GetSkeleton()->PostEditChange();
    Mesh->PostEditChange();
    SinewAssets::MarkMaterialUsage(Action, *Mesh, !Character.Lods[0].NewMorphs.empty());

    UIKRigDefinition* const IKRig = SinewAssets::MakeIKRig(Action, *Mesh, Character);
    if (!Options.Skeleton) SinewAssets::MakeRetargeter(Action, *Mesh, IKRig, Options.RetargetFrom);
    for (const Sinew::FClip& Clip : Character.Gaits) SinewAssets::MakeAnimation(Action, *Mesh, Clip);
    if (Options.bSampleClips) {
        const std::vector<Sinew::FClip> Clips = Sinew::SampleClips(Character.Bones);
        for (const Sinew::FClip& Clip : Clips) SinewAssets::MakeAnimation(Action, *Mesh, Clip);
        if (Clips.empty()) Action.Session.Warn("it has no sample clips, which need two arms and two legs");
    }
    return Action.Finish();
}

// False, with the session failed, unless the mesh has a Skeleton and its source geometry.
bool IsEditable(FSinewAction& Action, const USkeletalMesh* Mesh) {
    if (!Mesh) return Action.Session.Fail("a skeletal mesh is needed");
    if (!Mesh->GetSkeleton()) return Action.Session.Fail("the mesh has no Skeleton");
    return Mesh->GetMeshDescription(0) || Action.Session.Fail("the mesh has no source geometry, so reimport it");
}

const FReferenceSkeleton& SkeletonOf(const UAnimSequence& Animation, const USkeletalMesh* Mesh) {
    return Mesh ? Mesh->GetRefSkeleton() : Animation.GetSkeleton()->GetReferenceSkeleton();
}

// As it plays on this mesh, with its translations retargeted, or else on its Skeleton.
Sinew::FClip SampleAnimation(const UAnimSequence& Animation, USkeletalMesh* Mesh) {
    const FReferenceSkeleton& Skeleton = SkeletonOf(Animation, Mesh);
    FAnimPoseEvaluationOptions Evaluation;
    Evaluation.OptionalSkeletalMesh = Mesh;
    Evaluation.bShouldRetarget = true;
    Evaluation.bEvaluateCurves = false;
    Sinew::FClip Clip;
    Clip.Name = Sinew::ToUtf8(Animation.GetName());
    Clip.Rate = Animation.GetDataModel()->GetFrameRate().AsDecimal();
    for (int32 Key = 0; Key < Animation.GetDataModel()->GetNumberOfKeys(); ++Key, ++Clip.KeyCount) {
        FAnimPose Pose;
        UAnimPoseExtensions::GetAnimPoseAtTime(&Animation, Key / Clip.Rate, Evaluation, Pose);
        for (int32 Bone = 0; Bone < Skeleton.GetRawBoneNum(); ++Bone) {
            Clip.Poses.push_back(Sinew::FromEngine(
                UAnimPoseExtensions::GetBonePose(Pose, Skeleton.GetBoneName(Bone), EAnimPoseSpaces::Local)));
        }
    }
    return Clip;
}

// Only rotations are corrected. The copy keeps its own translations, or they would be retargeted twice.
void RestoreTranslations(const IAnimationDataModel& Model, const Sinew::FBones& Bones, Sinew::FClip& Clip) {
    for (const int Bone : Clip.Tracks) {
        const FName Name = Sinew::ToName(Bones[Bone].Name);
        TArray<FTransform> Keys;
        if (Model.IsValidBoneTrackName(Name)) Model.GetBoneTrackTransforms(Name, Keys);
        for (int32 Key = 0; Key < Keys.Num() && static_cast<size_t>(Key) < Clip.KeyCount; ++Key) {
            Sinew::ToVec(FVector3f(Keys[Key].GetLocation())).Store(Clip.Poses[Key * Bones.size() + Bone].position);
        }
    }
}

// Runs one of the session's jobs that make clips, and makes an animation of each.
template <typename F, typename T>
FSinewReport Animate(FSinewAction& Action, USkeletalMesh* Mesh, F Job, const T& Settings) {
    std::vector<Sinew::FClip> Clips;
    if (IsEditable(Action, Mesh) &&
        (Action.Session.*Job)(SinewDescriptions::ReadSkinned(*Mesh->GetMeshDescription(0)),
                              Sinew::WithSprings(Sinew::BonesOf(Mesh->GetRefSkeleton())), Settings, Clips)) {
        for (const Sinew::FClip& Clip : Clips) SinewAssets::MakeAnimation(Action, *Mesh, Clip);
    }
    return Action.Finish();
}

// The engine's pickers give paths from its own folder, which need not be the library's current one.
std::string FullPath(const FString& Path) {
    return Path.IsEmpty() ? "" : Sinew::ToUtf8(FPaths::ConvertRelativePathToFull(Path));
}
}

FSinewReport USinewEditorLibrary::RigCharacter(const TArray<UStaticMesh*>& Parts, const USinewRigOptions* Options) {
    FSinewAction Action(LOCTEXT("Rigging", "Rigging the character"), Parts.IsEmpty() ? nullptr : Parts[0]);
    return Rig(Action, Parts, OrDefault(Options));
}

FSinewReport USinewEditorLibrary::AddFace(USkeletalMesh* Mesh, const USinewFaceOptions* Options) {
    FSinewAction Action(LOCTEXT("MakingFace", "Making the face's morph targets"), Mesh);
    Sinew::FFaceSettings Settings{"", OrDefault(Options).bVisemes, OrDefault(Options).bOverwrite};
    if (!IsEditable(Action, Mesh) || !Action.ReadFile(OrDefault(Options).EditsFile.FilePath, Settings.Edits))
        return Action.Finish();
    // LODs that the engine generates have no description, and get their morph targets from the LOD before.
    std::vector<int32> Indices;
    std::vector<Sinew::FMesh> Lods;
    for (int32 Lod = 0; Lod < Mesh->GetLODNum(); ++Lod) {
        if (FMeshDescription* const Description = Mesh->GetMeshDescription(Lod)) {
            Indices.push_back(Lod);
            Lods.push_back(SinewDescriptions::ReadSkinned(*Description, /*bLooks=*/Lod == 0));
        }
    }
    const Sinew::FBones Bones = Sinew::BonesOf(Mesh->GetRefSkeleton());
    // An importer's polygon groups need not be in the order of the slots.
    for (Sinew::FMesh::FPart& Part : Lods[0].Parts) {
        const int32 Slot = Mesh->GetMaterials().IndexOfByPredicate(
            [&](const FSkeletalMaterial& Own) { return Own.ImportedMaterialSlotName == Sinew::ToName(Part.Name); });
        if (Slot != INDEX_NONE) Part.Slot = static_cast<uint32>(Slot);
    }
    Action.Session.Until(0.2f);
    if (!Action.Session.AdviseOpening(Lods[0], Bones, Settings, SinewMaterials::Read(Mesh->GetMaterials(), false)) ||
        !Sinew::AddFaces(Action.Session, Lods, Bones, Settings, 0.2f, 1)) {
        return Action.Finish();
    }

    const FScopedTransaction Transaction(LOCTEXT("AddFaceUndo", "Add Face"));
    // It rebuilds the mesh as it goes out of scope.
    const FScopedSkeletalMeshPostEditChange Rebuild(Mesh);
    Mesh->Modify();
    for (size_t Lod = 0; Lod < Lods.size(); ++Lod) {
        Mesh->ModifyMeshDescription(Indices[Lod]);
        SinewDescriptions::WriteMorphs(Lods[Lod], *Mesh->GetMeshDescription(Indices[Lod]));
        Mesh->CommitMeshDescription(Indices[Lod]);
    }
    Mesh->GetSkeleton()->Modify();
    SinewAssets::MarkMorphCurves(*Mesh->GetSkeleton(), Lods[0]);
    Action.Changed(Mesh);
    Action.Changed(Mesh->GetSkeleton());
    SinewAssets::MarkMaterialUsage(Action, *Mesh, /*bMorphs=*/true);
    return Action.Finish();
}

FSinewReport USinewEditorLibrary::BakeCollisionData(USkeletalMesh* Mesh) {
    FSinewAction Action(LOCTEXT("Baking", "Baking collision data"), Mesh);
    std::vector<uint8_t> Blob;
    if (IsEditable(Action, Mesh) &&
        Action.Session.Bake(SinewDescriptions::ReadSkinned(*Mesh->GetMeshDescription(0)),
                            Sinew::WithSprings(Sinew::BonesOf(Mesh->GetRefSkeleton())), Blob)) {
        SinewAssets::MakeCollisionData(Action, *Mesh, Blob);
        Action.Changed(Mesh);
    }
    return Action.Finish();
}

FSinewReport USinewEditorLibrary::BakeCleanCopy(UAnimSequence* Animation, const USinewCleanOptions* Options) {
    FSinewAction Action(LOCTEXT("Cleaning", "Taking out the self-collision"), Animation);
    if (!Animation || !Animation->GetSkeleton()) return Action.Fail("an animation with a Skeleton is needed");
    if (Animation->IsValidAdditive())
        return Action.Fail("it is additive, so use the Sinew Self-Collision node after it");
    const USinewCleanOptions& Wishes = OrDefault(Options);
    USkeletalMesh* Mesh = Wishes.Mesh ? Wishes.Mesh.Get() : Animation->GetPreviewMesh();
    if (!Mesh) Mesh = Animation->GetSkeleton()->GetPreviewMesh();
    if (!IsEditable(Action, Mesh)) return Action.Finish();
    if (Mesh->GetSkeleton() != Animation->GetSkeleton())
        return Action.Fail("the mesh has another Skeleton, so retarget it first");

    const Sinew::FBones Bones = Sinew::BonesOf(Mesh->GetRefSkeleton());
    Sinew::FClip Clip = SampleAnimation(*Animation, Mesh);
    const Sinew::FUntangleSettings Settings{Wishes.Margin, Wishes.bRealtimeSolver, Wishes.bKeepContacts};
    if (!Action.Session.Untangle(SinewDescriptions::ReadSkinned(*Mesh->GetMeshDescription(0)), Bones, Settings, Clip))
        return Action.Finish();
    RestoreTranslations(*Animation->GetDataModel(), Bones, Clip);

    const FString Name = Action.FreeName(Animation->GetName() + TEXT("_Clean"));
    UAnimSequence* const Copy = Cast<UAnimSequence>(AssetTools().DuplicateAsset(Name, Action.Folder, Animation));
    if (!Copy) return Action.Fail("the engine could not copy it");
    Copy->SetPreviewMesh(Mesh);
    Copy->GetController().OpenBracket(LOCTEXT("CleanCopyBracket", "Bake Clean Copy"), /*bShouldTransact=*/false);
    SinewAssets::WriteTracks(*Copy, Bones, Clip);
    Copy->GetController().CloseBracket(/*bShouldTransact=*/false);
    Action.Changed(Copy);
    return Action.Finish();
}

FSinewReport USinewEditorLibrary::MakeGaits(USkeletalMesh* Mesh, const USinewGaitOptions* Options) {
    FSinewAction Action(LOCTEXT("MakingGaits", "Making gaits"), Mesh);
    const Sinew::FGaitSettings Settings{static_cast<uint32>(OrDefault(Options).BodyPlan),
                                        OrDefault(Options).bRootMotion};
    return Animate(Action, Mesh, &Sinew::FSession::Gaits, Settings);
}

FSinewReport USinewEditorLibrary::RetargetClips(USkeletalMesh* Mesh, const USinewRetargetOptions* Options) {
    FSinewAction Action(LOCTEXT("Retargeting", "Retargeting clips"), Mesh);
    const USinewRetargetOptions& Wishes = OrDefault(Options);
    Sinew::FRetargetSettings Settings;
    Settings.File = FullPath(Wishes.File.FilePath);
    Settings.Only = Sinew::ToUtf8(Wishes.Only);
    Settings.bInPlace = Wishes.bInPlace;
    Settings.bPlantFeet = Wishes.bPlantFeet;
    Settings.bUntangle = Wishes.bUntangle;
    for (UAnimSequence* Animation : Wishes.Animations) {
        if (!Animation || !Animation->GetSkeleton()) return Action.Fail("an animation is missing, or has no Skeleton");
        if (Animation->IsValidAdditive()) return Action.Fail(Sinew::ToUtf8(Animation->GetName()) + " is additive");
        USkeletalMesh* const Source = Animation->GetPreviewMesh();
        Settings.Sources.emplace_back(Sinew::BonesOf(SkeletonOf(*Animation, Source)),
                                      SampleAnimation(*Animation, Source));
    }
    return Animate(Action, Mesh, &Sinew::FSession::Retarget, Settings);
}

FSinewReport USinewEditorLibrary::FollowVideo(USkeletalMesh* Mesh, const USinewVideoOptions* Options) {
    FSinewAction Action(LOCTEXT("Following", "Following the video"), Mesh);
    const USinewVideoOptions& Wishes = OrDefault(Options);
    if (!Wishes.File.FilePath.IsEmpty() && !Wishes.Frames.Path.IsEmpty())
        return Action.Fail("choose a video file or a folder of frames, not both");
    const FString& Path = Wishes.Frames.Path.IsEmpty() ? Wishes.File.FilePath : Wishes.Frames.Path;
    Sinew::FFollowSettings Settings;
    Settings.Path = FullPath(Path);
    Settings.Name = Sinew::ToUtf8(FPaths::GetBaseFilename(Path));
    Settings.Ffmpeg = FullPath(Wishes.Ffmpeg.FilePath);
    Settings.Rate = Wishes.FramesPerSecond;
    Settings.Smoothing = Wishes.Smoothing;
    Settings.FieldOfView = Wishes.VerticalFieldOfView;
    Settings.CameraPosition = Sinew::ToVec(FVector3f(Wishes.CameraLocation));
    Settings.CameraForward = Sinew::ToVec(FVector3f(Wishes.CameraRotation.RotateVector(FVector(1.0, 0.0, 0.0))));
    Settings.CameraUp = Sinew::ToVec(FVector3f(Wishes.CameraRotation.RotateVector(FVector(0.0, 0.0, 1.0))));
    return Animate(Action, Mesh, &Sinew::FSession::Follow, Settings);
}

FSinewReport USinewEditorLibrary::ImportFaceTake(USkeletalMesh* Mesh, const FString& File) {
    FSinewAction Action(LOCTEXT("Reading", "Reading the take"), Mesh);
    if (!Mesh || !Mesh->GetSkeleton() || File.IsEmpty())
        return Action.Fail("a skeletal mesh and a CSV file are needed");
    std::string Bytes;
    Sinew::FClip Clip;
    if (Action.ReadFile(File, Bytes) &&
        Action.Session.ReadTake(reinterpret_cast<const uint8*>(Bytes.data()), Bytes.size(), Clip)) {
        Clip.Name = Sinew::ToUtf8(FPaths::GetBaseFilename(File));
        std::vector<std::string> Morphs;
        for (const TObjectPtr<UMorphTarget>& Morph : Mesh->GetMorphTargets()) {
            if (Morph) Morphs.push_back(Sinew::ToUtf8(Morph->GetName()));
        }
        Action.Session.MatchTake(Morphs, Clip);
        SinewAssets::MakeAnimation(Action, *Mesh, Clip);
    }
    return Action.Finish();
}

FSinewReport USinewEditorLibrary::MakeSample(const FString& Folder) {
    const TStrongObjectPtr<UAssetImportTask> Task(NewObject<UAssetImportTask>());
    const FString Plugin = IPluginManager::Get().FindPlugin(TEXT("Sinew"))->GetBaseDir();
    Task->Filename = FPaths::ConvertRelativePathToFull(Plugin / TEXT("Samples/character.glb"));
    Task->DestinationPath = Folder / TEXT("Source");
    Task->bAutomated = true;
    Task->bReplaceExisting = true;
    TArray<UAssetImportTask*> Tasks;
    Tasks.Add(Task.Get());
    AssetTools().ImportAssetTasks(Tasks);

    TArray<UStaticMesh*> Parts;
    for (UObject* Asset : Task->GetObjects()) {
        if (UStaticMesh* const Part = Cast<UStaticMesh>(Asset)) Parts.AddUnique(Part);
    }
    FSinewAction Action(LOCTEXT("RiggingSample", "Rigging the sample"), nullptr);
    Action.Folder = Folder;
    Action.Stem = TEXT("Sample");
    if (Parts.IsEmpty()) return Action.Fail(Sinew::ToUtf8(Task->Filename) + " could not be imported");
    const TStrongObjectPtr<USinewRigOptions> Options(NewObject<USinewRigOptions>());
    Options->bSampleClips = true;
    return Rig(Action, Parts, *Options);
}

#undef LOCTEXT_NAMESPACE
