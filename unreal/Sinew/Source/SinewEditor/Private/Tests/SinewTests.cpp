// What only an editor can show: that the engine builds, keeps and plays what the plugin gives it. Nothing is saved.
#include "AnimPose.h"
#include "Animation/AnimData/IAnimationDataModel.h"
#include "Animation/AnimSequence.h"
#include "Animation/MorphTarget.h"
#include "Animation/Skeleton.h"
#include "AssetCompilingManager.h"
#include "AssetRegistry/AssetRegistryModule.h"
#include "Engine/SkeletalMesh.h"
#include "Engine/SkinnedAssetCommon.h"
#include "Engine/StaticMesh.h"
#include "Misc/AutomationTest.h"
#include "Misc/FileHelper.h"
#include "Misc/Paths.h"
#include "Modules/ModuleManager.h"
#include "PhysicsEngine/PhysicsAsset.h"
#include "Retargeter/IKRetargeter.h"
#include "Rig/IKRigDefinition.h"
#include "RigEditor/IKRigController.h"
#include "SinewCollisionData.h"
#include "SinewEditorLibrary.h"
#include "SinewFunctionLibrary.h"
#include "SinewOptions.h"

#if WITH_DEV_AUTOMATION_TESTS

#define SINEW_TEST(Name)                                                                                               \
    IMPLEMENT_SIMPLE_AUTOMATION_TEST(FSinew##Name##Test, "Sinew." #Name,                                               \
                                     EAutomationTestFlags::EditorContext | EAutomationTestFlags::ProductFilter)        \
    bool FSinew##Name##Test::RunTest(const FString&)

#define SINEW_REQUIRE(Condition)                                                                                       \
    if (!TestTrue(TEXT(#Condition), static_cast<bool>(Condition))) return false

namespace {

// The last of that class, which for animations is the walk.
template <typename T> T* AssetOf(const FSinewReport& Report) {
    FAssetCompilingManager::Get().FinishAllCompilation();
    T* Found = nullptr;
    for (UObject* Asset : Report.Assets) {
        if (T* const Match = Cast<T>(Asset)) Found = Match;
    }
    return Found;
}

FSinewReport Checked(FAutomationTestBase& Test, const FSinewReport& Report) {
    if (!Report.Error.IsEmpty()) Test.AddError(Report.Error);
    return Report;
}

TArray<UStaticMesh*> StaticMeshesIn(FName Folder) {
    TArray<FAssetData> Found;
    FModuleManager::LoadModuleChecked<FAssetRegistryModule>("AssetRegistry")
        .Get()
        .GetAssetsByPath(Folder, Found, /*bRecursive=*/true);
    TArray<UStaticMesh*> Meshes;
    for (const FAssetData& Asset : Found) {
        if (UStaticMesh* const Mesh = Cast<UStaticMesh>(Asset.GetAsset())) Meshes.Add(Mesh);
    }
    return Meshes;
}

FVector PlaceAt(const UAnimSequence* Animation, USkeletalMesh* Mesh, double Time, FName Bone) {
    FAnimPoseEvaluationOptions Evaluation;
    Evaluation.OptionalSkeletalMesh = Mesh;
    FAnimPose Pose;
    UAnimPoseExtensions::GetAnimPoseAtTime(Animation, Time, Evaluation, Pose);
    return UAnimPoseExtensions::GetBonePose(Pose, Bone, EAnimPoseSpaces::World).GetLocation();
}

}

SINEW_TEST(Library) {
    FString Problem;
    if (!USinewFunctionLibrary::IsSinewAvailable(Problem)) AddError(Problem);
    const TArray<FName> Names = USinewFunctionLibrary::GetFaceNames(ESinewFaceSet::ARKit);
    SINEW_REQUIRE(Names.Num() == 52 && Names.Contains(FName("EyeBlinkLeft")));
    SINEW_REQUIRE(!USinewEditorLibrary::RigCharacter({}, nullptr).Error.IsEmpty());
    return true;
}

SINEW_TEST(Rig) {
    const FSinewReport Report = Checked(*this, USinewEditorLibrary::MakeSample(TEXT("/Game/SinewTests/Rig")));
    USkeletalMesh* const Mesh = AssetOf<USkeletalMesh>(Report);
    SINEW_REQUIRE(Mesh && Mesh->GetSkeleton() == AssetOf<USkeleton>(Report) && AssetOf<UIKRetargeter>(Report));
    SINEW_REQUIRE(Mesh->GetRefSkeleton().GetBoneName(0) == FName("root") && Mesh->GetMaterials().Num() > 10);
    SINEW_REQUIRE(Mesh->GetMorphTargets().Num() >= 45 && Mesh->FindMorphTarget("EyeBlinkLeft"));
    SINEW_REQUIRE(Mesh->GetPhysicsAsset() && Mesh->GetPhysicsAsset()->SkeletalBodySetups.Num() >= 11);
    SINEW_REQUIRE(UIKRigController::GetController(AssetOf<UIKRigDefinition>(Report))->GetRetargetChains().Num() >= 18);

    const UAnimSequence* const Walk = AssetOf<UAnimSequence>(Report);
    SINEW_REQUIRE(Walk && PlaceAt(Walk, Mesh, 0, "foot_l").Y > PlaceAt(Walk, Mesh, 0.5, "foot_l").Y + 20);

    USinewCollisionData* const Data = USinewFunctionLibrary::GetCollisionData(Mesh);
    SINEW_REQUIRE(Data && Data->GetCharacter(*Mesh));
    Sinew::FSolver Solver;
    Solver.Bind(Data->GetCharacter(*Mesh));
    Solver.Begin();
    SINEW_REQUIRE(Solver.Step({}, 0) == SINEW_STATUS_OK);
    return true;
}

SINEW_TEST(Levels) {
    Checked(*this, USinewEditorLibrary::MakeSample(TEXT("/Game/SinewTests/Levels")));
    USinewRigOptions* const Options = NewObject<USinewRigOptions>();
    Options->Levels.AddDefaulted_GetRef().Triangles = 12000;
    FSinewLevel& Far = Options->Levels.AddDefaulted_GetRef();
    Far.Triangles = 6000;
    Far.bDropFingers = Options->bReplaceFullMesh = Options->bSplitHead = true;
    USkeletalMesh* const Mesh = AssetOf<USkeletalMesh>(
        Checked(*this, USinewEditorLibrary::RigCharacter(StaticMeshesIn("/Game/SinewTests/Levels"), Options)));
    SINEW_REQUIRE(Mesh && Mesh->GetLODNum() == 2 && Mesh->FindMorphTarget("eyeBlinkLeft"));
    SINEW_REQUIRE(Mesh->FindMorphTarget("eyeBlinkLeft")->HasDataForLOD(1));
    SINEW_REQUIRE(Mesh->GetLODInfo(0)->BonesToRemove.IsEmpty() && !Mesh->GetLODInfo(1)->BonesToRemove.IsEmpty());
    return true;
}

SINEW_TEST(BindThenAddFaceAndCollision) {
    const FSinewReport First = Checked(*this, USinewEditorLibrary::MakeSample(TEXT("/Game/SinewTests/Bind")));
    USinewRigOptions* const Options = NewObject<USinewRigOptions>();
    Options->Skeleton = AssetOf<USkeleton>(First);
    Options->Height = 100;
    Options->bFace = Options->bCollision = false;
    SINEW_REQUIRE(Options->Skeleton);
    const FSinewReport Second =
        Checked(*this, USinewEditorLibrary::RigCharacter(StaticMeshesIn("/Game/SinewTests/Bind"), Options));
    USkeletalMesh* const Small = AssetOf<USkeletalMesh>(Second);
    SINEW_REQUIRE(Small && Small->GetSkeleton() == AssetOf<USkeleton>(First) && !AssetOf<UIKRetargeter>(Second));
    // The tall one's walk does not stretch it.
    const double Head = PlaceAt(AssetOf<UAnimSequence>(First), Small, 0, "head").Z;
    SINEW_REQUIRE(Head > 60 && Head < 95);

    SINEW_REQUIRE(Small->GetMorphTargets().IsEmpty() && !USinewFunctionLibrary::GetCollisionData(Small));
    SINEW_REQUIRE(AssetOf<USkeletalMesh>(Checked(*this, USinewEditorLibrary::AddFace(Small, nullptr))) &&
                  Small->FindMorphTarget("jawOpen"));
    USinewCollisionData* const Data =
        AssetOf<USinewCollisionData>(Checked(*this, USinewEditorLibrary::BakeCollisionData(Small)));
    SINEW_REQUIRE(Data && Data == USinewFunctionLibrary::GetCollisionData(Small) && Data->GetCharacter(*Small));
    Data->Drag = 2;
    SINEW_REQUIRE(AssetOf<USinewCollisionData>(Checked(*this, USinewEditorLibrary::BakeCollisionData(Small))) == Data &&
                  Data->Drag == 2);
    return true;
}

SINEW_TEST(Animations) {
    const FSinewReport Sample = Checked(*this, USinewEditorLibrary::MakeSample(TEXT("/Game/SinewTests/Animations")));
    UAnimSequence* const Walk = AssetOf<UAnimSequence>(Sample);
    SINEW_REQUIRE(Walk);
    USinewCleanOptions* const Options = NewObject<USinewCleanOptions>();
    Options->bRealtimeSolver = true;
    const UAnimSequence* const Clean =
        AssetOf<UAnimSequence>(Checked(*this, USinewEditorLibrary::BakeCleanCopy(Walk, Options)));
    SINEW_REQUIRE(Clean && Clean != Walk &&
                  Clean->GetDataModel()->GetNumberOfKeys() == Walk->GetDataModel()->GetNumberOfKeys());

    const FString File = FPaths::AutomationTransientDir() / TEXT("take.csv");
    FFileHelper::SaveStringToFile(
        FString(TEXT("Timecode,BlendShapeCount,JawOpen\n13:00:00:58.500,61,0\n13:00:01:01.500,61,1\n")), *File);
    const UAnimSequence* const Take = AssetOf<UAnimSequence>(
        Checked(*this, USinewEditorLibrary::ImportFaceTake(AssetOf<USkeletalMesh>(Sample), File)));
    SINEW_REQUIRE(Take && Take->GetDataModel()->GetNumberOfKeys() == 4 &&
                  Take->GetDataModel()->GetNumberOfFloatCurves() == 61);
    return true;
}

SINEW_TEST(GaitsAndRetargeting) {
    const FSinewReport Sample = Checked(*this, USinewEditorLibrary::MakeSample(TEXT("/Game/SinewTests/Gaits")));
    USkeletalMesh* const Mesh = AssetOf<USkeletalMesh>(Sample);
    USinewGaitOptions* const Gaits = NewObject<USinewGaitOptions>();
    Gaits->bRootMotion = true;
    UAnimSequence* const Run = AssetOf<UAnimSequence>(Checked(*this, USinewEditorLibrary::MakeGaits(Mesh, Gaits)));
    SINEW_REQUIRE(Run && Run->bLoop && Run->bEnableRootMotion && PlaceAt(Run, Mesh, 0.5, "root").Y > 50);

    USinewRetargetOptions* const Options = NewObject<USinewRetargetOptions>();
    Options->Animations.Add(Run);
    Options->bInPlace = true;
    const UAnimSequence* const Still =
        AssetOf<UAnimSequence>(Checked(*this, USinewEditorLibrary::RetargetClips(Mesh, Options)));
    SINEW_REQUIRE(Still && Still->bLoop && !Still->bEnableRootMotion && PlaceAt(Still, Mesh, 0.5, "pelvis").Y < 20);
    SINEW_REQUIRE(Still->GetDataModel()->GetNumberOfFloatCurves() == 1);
    SINEW_REQUIRE(!USinewEditorLibrary::FollowVideo(Mesh, nullptr).Error.IsEmpty());
    return true;
}

#endif
