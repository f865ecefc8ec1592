#include "Animation/BoneReference.h"
#include "Animation/Skeleton.h"
#include "Engine/SkeletalMesh.h"
#include "Materials/Material.h"
#include "Materials/MaterialInterface.h"
#include "Misc/EngineVersionComparison.h"
#include "PhysicsEngine/PhysicsAsset.h"
#include "PhysicsEngine/PhysicsConstraintTemplate.h"
#include "PhysicsEngine/SkeletalBodySetup.h"
#include "Portable/SinewBind.h"
#include "Portable/SinewRagdoll.h"
#include "SinewAction.h"
#include "SinewAssets.h"
#include "SinewCollisionData.h"
#include "SinewConvert.h"
#include "SinewDescriptions.h"
#include "SinewFunctionLibrary.h"
#include "SinewMaterials.h"
#include "StaticToSkeletalMeshConverter.h"

namespace {

FReferenceSkeleton ReferenceSkeletonOf(const Sinew::FBones& Bones) {
    FReferenceSkeleton Skeleton;
    {
        // It finishes the skeleton as it goes out of scope.
        FReferenceSkeletonModifier Modifier(Skeleton, nullptr);
        for (const Sinew::FBone& Bone : Bones) {
            Modifier.Add(FMeshBoneInfo(Sinew::ToName(Bone.Name), Sinew::ToString(Bone.Name), Bone.Parent),
                         Sinew::ToEngine(Bone.Rest));
        }
    }
    return Skeleton;
}

bool Build(USkeletalMesh* Mesh, const FSinewJoinedMesh& Joined, const FReferenceSkeleton& Skeleton) {
    TArray<const FMeshDescription*> Lods;
    for (const FMeshDescription& Lod : Joined.Lods) Lods.Add(&Lod);
#if UE_VERSION_OLDER_THAN(5, 8, 0)
    return FStaticToSkeletalMeshConverter::InitializeSkeletalMeshFromMeshDescriptions(
        Mesh, Lods, Joined.Materials, Skeleton, Joined.bRecomputeNormals, Joined.bRecomputeTangents);
#else
    FStaticToSkeletalMeshConverter::FInitializationParams Params;
    Params.Materials = Joined.Materials;
    Params.bRecomputeNormals = Joined.bRecomputeNormals;
    Params.bRecomputeTangents = Joined.bRecomputeTangents;
    return FStaticToSkeletalMeshConverter::InitializeSkeletalMeshFromMeshDescriptions(Mesh, Lods, Skeleton, Params);
#endif
}

}

USkeletalMesh* SinewAssets::MakeMesh(FSinewAction& Action, FSinewJoinedMesh& Joined, const Sinew::FImported& Character,
                                     USkeleton* Skeleton) {
    const FReferenceSkeleton Reference = ReferenceSkeletonOf(Character.Bones);
    if (Character.Lods[0].bUnwelded) {
        SinewMaterials::Add(Action, Character.Slots, Joined.Materials);
        Joined.Lods.Reset();
        for (const Sinew::FMesh& Lod : Character.Lods)
            Joined.Lods.Add(SinewDescriptions::Describe(Lod, Joined.Materials));
        // A level is shaded as the full mesh is, and a shut lid as the skin around it, only by the normals given.
        Joined.bRecomputeNormals = false;
    }
    for (int32 Lod = 0; Lod < Joined.Lods.Num(); ++Lod) {
        SinewDescriptions::WriteSkin(Character.Lods[Lod], Reference, Character.bMirrored, Joined.Lods[Lod]);
        SinewDescriptions::WriteMorphs(Character.Lods[Lod], Joined.Lods[Lod]);
    }
    USkeletalMesh* const Mesh = Action.NewAsset<USkeletalMesh>(TEXT("SKM_"));
    if (!Build(Mesh, Joined, Reference) || Mesh->GetLODNum() < Joined.Lods.Num()) {
        Action.Session.Fail("the engine could not build the skeletal mesh, and its log says why");
        return nullptr;
    }
    for (int32 Lod = 0; Lod < Joined.Lods.Num(); ++Lod) {
        for (const int Bone : Character.Lods[Lod].DroppedBones) {
            FBoneReference Dropped;
            Dropped.BoneName = Reference.GetBoneName(Bone);
            Mesh->GetLODInfo(Lod)->BonesToRemove.Add(Dropped);
        }
    }
    TArray<FVector> Points;
    for (const Sinew::FVec& Point : Character.Lods[0].Positions) Points.Add(FVector(Sinew::ToVector(Point)));
    Mesh->SetImportedBounds(FBoxSphereBounds(Points.GetData(), static_cast<uint32>(Points.Num())));

    const int32 BonesBefore = Skeleton ? Skeleton->GetReferenceSkeleton().GetRawBoneNum() : 0;
    if (!Skeleton) Skeleton = Action.NewAsset<USkeleton>(TEXT("SK_"));
    // It adds the Skeleton's virtual bones.
    Mesh->GetRefSkeleton().RebuildRefSkeleton(Skeleton, /*bRebuildNameMap=*/true);
    Mesh->SetSkeleton(Skeleton);
    if (!Skeleton->MergeAllBonesToBoneTree(Mesh)) {
        Action.Session.Fail("the Skeleton refused the mesh's bones");
        return nullptr;
    }
    const int32 Gained = Skeleton->GetReferenceSkeleton().GetRawBoneNum() - BonesBefore;
    if (BonesBefore > 0 && Gained > 0) {
        Action.Session.Warn(
            Sinew::ToUtf8(Skeleton->GetName()) + " gained " + std::to_string(Gained) +
            " bones, which Undo does not remove. To go without them, reload it and rig again with Chains off");
    }
    if (!Skeleton->GetPreviewMesh()) Skeleton->SetPreviewMesh(Mesh);
    MarkMorphCurves(*Skeleton, Character.Lods[0]);
    Action.Changed(Skeleton);
    return Mesh;
}

void SinewAssets::MarkMorphCurves(USkeleton& Skeleton, const Sinew::FMesh& Mesh) {
    for (const Sinew::FMorph& Morph : Mesh.NewMorphs) {
        Skeleton.AccumulateCurveMetaData(Sinew::ToName(Morph.Name), /*bMaterialSet=*/false, /*bMorphtargetSet=*/true);
    }
}

void SinewAssets::MarkMaterialUsage(FSinewAction& Action, USkeletalMesh& Mesh, bool bMorphs) {
    for (const FSkeletalMaterial& Slot : Mesh.GetMaterials()) {
        UMaterial* const Base = Slot.MaterialInterface ? Slot.MaterialInterface->GetMaterial() : nullptr;
        for (const EMaterialUsage Usage : {MATUSAGE_SkeletalMesh, MATUSAGE_MorphTargets}) {
            if (!Base || Base->GetUsageByFlag(Usage) || (Usage == MATUSAGE_MorphTargets && !bMorphs)) continue;
            // In the editor this sets the flag. The instance is asked, so that it is recompiled too.
            if (!Slot.MaterialInterface->CheckMaterialUsage(Usage)) {
                Action.Session.Warn(Sinew::ToUtf8(Base->GetName()) +
                                    " needs Used with Skeletal Mesh and Used with Morph Targets ticked");
                break;
            }
            UMaterialInterface* const Holder = Base->GetUsageByFlag(Usage) ? Base : Slot.MaterialInterface.Get();
            // A script saves what the report lists, which should not be the engine's own content.
            if (Holder->GetPathName().StartsWith(TEXT("/Game/"))) Action.Changed(Holder);
        }
    }
}

void SinewAssets::SetTranslationModes(USkeleton& Skeleton, const Sinew::FBones& Bones) {
    namespace Mode = EBoneTranslationRetargetingMode;
    const std::vector<Sinew::ETranslation> Modes = Sinew::TranslationModes(Bones);
    for (size_t Bone = 0; Bone < Bones.size(); ++Bone) {
        const int32 Index = Skeleton.GetReferenceSkeleton().FindBoneIndex(Sinew::ToName(Bones[Bone].Name));
        if (Index == INDEX_NONE || Modes[Bone] == Sinew::ETranslation::Animation ||
            Skeleton.GetBoneTranslationRetargetingMode(Index, /*bDisableRetargeting=*/false) != Mode::Animation) {
            continue;
        }
        const bool bScaled = Modes[Bone] == Sinew::ETranslation::AnimationScaled;
        Skeleton.SetBoneTranslationRetargetingMode(Index, bScaled ? Mode::AnimationScaled : Mode::Skeleton);
    }
}

void SinewAssets::MakeCollisionData(FSinewAction& Action, USkeletalMesh& Mesh, const std::vector<uint8_t>& Blob) {
    const TArray<uint8> Bytes(Blob.data(), static_cast<int32>(Blob.size()));
    USinewCollisionData* const Old = USinewFunctionLibrary::GetCollisionData(&Mesh);
    if (Old && Old->BakedFor.Get() == &Mesh) {
        Old->Modify();
        Old->Blob = Bytes;
        Old->PostEditChange();
        return Action.Changed(Old);
    }
    USinewMeshData* const Link = NewObject<USinewMeshData>(&Mesh, NAME_None, RF_Transactional);
    Link->Data = Action.NewAsset<USinewCollisionData>(TEXT("DA_"), TEXT("_Collision"));
    Link->Data->Blob = Bytes;
    Link->Data->BakedFor = &Mesh;
    // A duplicated mesh comes tied to its original's data, which the original still needs.
    if (Old) {
        Link->Data->Stiffness = Old->Stiffness;
        Link->Data->Drag = Old->Drag;
        Link->Data->Radius = Old->Radius;
    }
    Mesh.RemoveUserDataOfClass(USinewMeshData::StaticClass());
    Mesh.AddAssetUserData(Link);
}

void SinewAssets::MakePhysicsAsset(FSinewAction& Action, USkeletalMesh& Mesh, const Sinew::FImported& Character) {
    std::string Error;
    const auto Loaded =
        Sinew::FCharacter::Load(Character.Blob.data(), Character.Blob.size(), Character.Bones, {}, Error);
    if (!Loaded) return Action.Session.Warn("it has no physics asset: " + Error);
    const Sinew::FRagdoll Ragdoll(*Loaded);
    const auto NameOf = [&](int Body) { return Sinew::ToName(Character.Bones[Ragdoll.Bodies[Body].Bone].Name); };

    UPhysicsAsset* const Asset = Action.NewAsset<UPhysicsAsset>(TEXT("PA_"));
    for (const Sinew::FRagdoll::FBody& Body : Ragdoll.Bodies) {
        USkeletalBodySetup* const Setup = NewObject<USkeletalBodySetup>(Asset, NAME_None, RF_Transactional);
        Setup->BoneName = NameOf(Asset->SkeletalBodySetups.Num());
        Setup->CollisionTraceFlag = CTF_UseSimpleAsComplex;
        for (const Sinew::FRagdoll::FCapsule& Capsule : Body.Capsules) {
            FKSphylElem Shape;
            Shape.Center = FVector(Sinew::ToVector(Capsule.Centre));
            Shape.Rotation = Sinew::ToQuat(Capsule.Rotation).Rotator();
            Shape.Radius = Capsule.Radius;
            Shape.Length = Capsule.Length;
            Setup->AggGeom.SphylElems.Add(Shape);
        }
        Asset->SkeletalBodySetups.Add(Setup);
    }
    for (const Sinew::FRagdoll::FJoint& Joint : Ragdoll.Joints) {
        UPhysicsConstraintTemplate* const Template =
            NewObject<UPhysicsConstraintTemplate>(Asset, NAME_None, RF_Transactional);
        FConstraintInstance& Constraint = Template->DefaultInstance;
        Constraint.JointName = NameOf(Joint.Child);
        Constraint.ConstraintBone1 = NameOf(Joint.Child);
        Constraint.ConstraintBone2 = NameOf(Joint.Parent);
        Constraint.SetRefFrame(EConstraintFrame::Frame1, Sinew::ToEngine(Joint.InChild.Transform()));
        Constraint.SetRefFrame(EConstraintFrame::Frame2, Sinew::ToEngine(Joint.InParent.Transform()));
        Constraint.SetAngularTwistLimit(EAngularConstraintMotion::ACM_Limited, Joint.Twist);
        Constraint.SetAngularSwing1Limit(EAngularConstraintMotion::ACM_Limited, Joint.Swing1);
        Constraint.SetAngularSwing2Limit(EAngularConstraintMotion::ACM_Limited, Joint.Swing2);
        // It is the default profile that is saved.
        Template->SetDefaultProfile(Constraint);
        Asset->ConstraintSetup.Add(Template);
    }
    for (const std::pair<int, int>& Pair : Ragdoll.Ignored) Asset->DisableCollision(Pair.first, Pair.second);
    Asset->UpdateBodySetupIndexMap();
    Asset->UpdateBoundsBodiesArray();
    Asset->SetPreviewMesh(&Mesh);
    Mesh.SetPhysicsAsset(Asset);
}
