//// BoneIndices.h
// Mochi, VRM4U VrmAnimInstanceCopy.cpp, Kawaii AnimNode_KawaiiPhysicsCollision.cpp
using FBoneIndexType = uint16;
struct FCompactPoseBoneIndex {
    explicit FCompactPoseBoneIndex(int32);
    int32 GetInt() const;
};

//// ReferenceSkeleton.h
// Mochi, Kawaii KawaiiPhysicsMirrorLimitsTest.cpp, VRM4U VrmBPFunctionLibrary.cpp
class USkeleton;
struct FMeshBoneInfo {
    FMeshBoneInfo(const FName&, const FString&, int32);
};
struct FReferenceSkeleton {
    int32 GetRawBoneNum() const;
    FName GetBoneName(int32) const;
    int32 GetParentIndex(int32) const;
    int32 FindBoneIndex(const FName&) const;
    const TArray<FTransform>& GetRawRefBonePose() const;
    // API Runtime/Engine/FReferenceSkeleton/RebuildRefSkeleton, 5.5, and VRM4U VrmSkeleton.cpp
    void RebuildRefSkeleton(const USkeleton*, bool bRebuildNameMap);
};
struct FReferenceSkeletonModifier {
    FReferenceSkeletonModifier(FReferenceSkeleton&, const USkeleton*);
    void Add(const FMeshBoneInfo&, const FTransform&);
};

//// MeshDescription.h
// Mochi, Houdini UnrealMeshTranslator.cpp and HoudiniGeometryCollectionTranslator.cpp
template <int Kind> struct TElementID {
    TElementID(int32);
    int32 GetValue() const;
};
using FVertexID = TElementID<0>;
using FVertexInstanceID = TElementID<1>;
using FTriangleID = TElementID<2>;
using FPolygonGroupID = TElementID<3>;
template <typename I> struct TMeshElementContainer {
    int32 GetArraySize() const;
    TArray<I> GetElementIDs() const;
};
template <typename I, typename T> struct TMeshAttributesRef {
    T& operator[](I) const;
    void Set(I, const T&) const;
    // Others
    T Get(I, int32 Channel) const;
    void Set(I, int32 Channel, const T&) const;
    int32 GetNumChannels() const;
    void SetNumChannels(int32) const;
};
template <typename T> using TVertexAttributesRef = TMeshAttributesRef<FVertexID, T>;
template <typename T> using TVertexAttributesConstRef = TMeshAttributesRef<FVertexID, const T>;
template <typename T> using TVertexInstanceAttributesRef = TMeshAttributesRef<FVertexInstanceID, T>;
template <typename T> using TVertexInstanceAttributesConstRef = TMeshAttributesRef<FVertexInstanceID, const T>;
struct FMeshDescription {
    const TMeshElementContainer<FVertexID>& Vertices() const;
    const TMeshElementContainer<FVertexInstanceID>& VertexInstances() const;
    const TMeshElementContainer<FTriangleID>& Triangles() const;
    const TMeshElementContainer<FPolygonGroupID>& PolygonGroups() const;
    FPolygonGroupID CreatePolygonGroup();
    FPolygonGroupID GetTrianglePolygonGroup(FTriangleID) const;
    FVertexInstanceID GetTriangleVertexInstance(FTriangleID, int32) const;
    FVertexID GetVertexInstanceVertex(FVertexInstanceID) const;
    // Others
    FVertexID CreateVertex();
    FVertexInstanceID CreateVertexInstance(FVertexID);
    FTriangleID CreateTriangle(FPolygonGroupID, TArrayView<const FVertexInstanceID>);
    // API Runtime/MeshDescription/FMeshDescription/ReverseAllPolygonFacing, 5.5
    void ReverseAllPolygonFacing();
};

//// StaticMeshAttributes.h
#include "MeshDescription.h"
// Mochi, VRM4U VrmConvertMorphTarget.cpp, Houdini UnrealMeshTranslator.cpp
struct FStaticMeshAttributes {
    TVertexAttributesRef<FVector3f> GetVertexPositions();
    TVertexInstanceAttributesRef<FVector3f> GetVertexInstanceNormals();
    TVertexInstanceAttributesRef<FVector3f> GetVertexInstanceTangents();
    TVertexInstanceAttributesRef<float> GetVertexInstanceBinormalSigns();
    TMeshAttributesRef<FPolygonGroupID, FName> GetPolygonGroupMaterialSlotNames();
    // Others
    TVertexInstanceAttributesRef<FVector4f> GetVertexInstanceColors();
    TVertexInstanceAttributesRef<FVector2f> GetVertexInstanceUVs();
};
struct FStaticMeshConstAttributes {
    explicit FStaticMeshConstAttributes(const FMeshDescription&);
    TVertexAttributesConstRef<FVector3f> GetVertexPositions() const;
    TMeshAttributesRef<FPolygonGroupID, const FName> GetPolygonGroupMaterialSlotNames() const;
    // Others
    TVertexInstanceAttributesConstRef<FVector3f> GetVertexInstanceNormals() const;
    TVertexInstanceAttributesConstRef<FVector3f> GetVertexInstanceTangents() const;
    TVertexInstanceAttributesConstRef<float> GetVertexInstanceBinormalSigns() const;
    TVertexInstanceAttributesConstRef<FVector4f> GetVertexInstanceColors() const;
    TVertexInstanceAttributesConstRef<FVector2f> GetVertexInstanceUVs() const;
};

//// StaticMeshOperations.h
#include "MeshDescription.h"
// API Runtime/StaticMeshDescription/FStaticMeshOperations and its FAppendSettings. The delegate: Mochi.
using PolygonGroupMap = TMap<FPolygonGroupID, FPolygonGroupID>;
struct FStaticMeshOperations {
    struct FAppendSettings {
        TDelegate<const FMeshDescription&, FMeshDescription&, PolygonGroupMap&> PolygonGroupsDelegate;
    };
    static void AppendMeshDescription(const FMeshDescription&, FMeshDescription&, FAppendSettings&);
};

//// BoneWeights.h
#include "BoneIndices.h"
namespace UE::AnimationCore {
// VRM4U VrmConvertModel_Description.cpp, Houdini UnrealSkeletalMeshTranslator.cpp
struct FBoneWeight {
    explicit FBoneWeight(FBoneIndexType, float);
    FBoneIndexType GetBoneIndex() const;
    float GetWeight() const;
};
// API Runtime/AnimationCore/FBoneWeights/Create. Mochi leaves out its settings.
struct FBoneWeights {
    static FBoneWeights Create(TArrayView<const FBoneWeight>);
};
}

//// SkeletalMeshAttributes.h
#include "BoneWeights.h"
#include "StaticMeshAttributes.h"
// API Runtime/SkeletalMeshDescription/FSkinWeightsVertexAttributesRef/Set
struct FSkinWeightsVertexAttributesRef {
    void Set(FVertexID, const UE::AnimationCore::FBoneWeights&);
};
// Houdini UnrealSkeletalMeshTranslator.cpp
struct FSkinWeightsVertexAttributesConstRef {
    TArray<UE::AnimationCore::FBoneWeight> Get(FVertexID) const;
};
struct FSkeletalMeshConstAttributes {
    explicit FSkeletalMeshConstAttributes(const FMeshDescription&);
    FSkinWeightsVertexAttributesConstRef GetVertexSkinWeights() const;
};
using FBoneID = TElementID<4>;
struct FSkeletalMeshAttributes : FStaticMeshAttributes {
    // Mochi
    explicit FSkeletalMeshAttributes(FMeshDescription&);
    void Register();
    FBoneID CreateBone();
    TMeshAttributesRef<FBoneID, FName> GetBoneNames();
    TMeshAttributesRef<FBoneID, int32> GetBoneParentIndices();
    TMeshAttributesRef<FBoneID, FTransform> GetBonePoses();
    FSkinWeightsVertexAttributesRef GetVertexSkinWeights();
    // API Runtime/SkeletalMeshDescription/FSkeletalMeshAttributes/RegisterMorphTar- and UnregisterMorphT-
    bool RegisterMorphTargetAttribute(FName, bool bIncludeNormals);
    bool UnregisterMorphTargetAttribute(FName);
    // Those pages name it. Its type: Others.
    TArray<FName> GetMorphTargetNames() const;
    // VRM4U VrmConvertMorphTarget.cpp
    TVertexAttributesRef<FVector3f> GetVertexMorphPositionDelta(FName);
};

//// PerPlatformProperties.h
// glTFRuntime glTFRuntimeParserStaticMeshes.cpp
struct FPerPlatformFloat {
    float Default;
};

//// StaticMeshResources.h
#include "PerPlatformProperties.h"
// Cesium CesiumGltfComponent.cpp
class FStaticMeshRenderData {
public:
    FPerPlatformFloat ScreenSize[8];
};

//// Engine/StaticMesh.h
#include "UObject/Object.h"
// Houdini UnrealMeshTranslator.cpp and HoudiniMeshTranslator.cpp, Monolith MonolithMeshValidationActions.cpp, Mochi
class FStaticMeshRenderData;
class UMaterialInterface;
struct FMeshDescription;
struct FStaticMaterial {
    TObjectPtr<UMaterialInterface> MaterialInterface;
    FName MaterialSlotName;
};
struct FStaticMeshSourceModel {
    struct {
        uint8 bRecomputeNormals : 1, bRecomputeTangents : 1;
        FVector BuildScale3D;
    } BuildSettings;
};
struct FMeshSectionInfo {
    int32 MaterialIndex;
};
struct FMeshSectionInfoMap {
    FMeshSectionInfo Get(int32 Lod, int32 Section) const;
};
class UStaticMesh : public UObject {
public:
    const TArray<FStaticMaterial>& GetStaticMaterials() const;
    int32 GetNumSourceModels() const;
    const FStaticMeshSourceModel& GetSourceModel(int32) const;
    const FMeshSectionInfoMap& GetSectionInfoMap() const;
    const FStaticMeshRenderData* GetRenderData() const;
    // API Runtime/Engine/UStaticMesh/GetMeshDescription
    FMeshDescription* GetMeshDescription(int32) const;
};

//// Engine/SkinnedAssetCommon.h
#include "Animation/BoneReference.h"
#include "PerPlatformProperties.h"
class UMaterialInterface;
// Houdini HoudiniSkeletalMeshTranslator.cpp, Mochi
struct FSkeletalMaterial {
    TObjectPtr<UMaterialInterface> MaterialInterface;
    FName MaterialSlotName, ImportedMaterialSlotName;
};
// Houdini UnrealSkeletalMeshTranslator.cpp
struct FSkeletalMeshLODInfo {
    FPerPlatformFloat ScreenSize;
    // Others
    TArray<FBoneReference> BonesToRemove;
};

//// Animation/MorphTarget.h
#include "UObject/Object.h"
// VRM4U VrmConvertMorphTarget.cpp
class UMorphTarget : public UObject {
public:
    // Others
    bool HasDataForLOD(int32) const;
};

//// Engine/SkeletalMesh.h
#include "ReferenceSkeleton.h"
#include "UObject/Object.h"
class UAssetUserData;
class UMorphTarget;
class UPhysicsAsset;
struct FMeshDescription;
struct FSkeletalMaterial;
struct FSkeletalMeshLODInfo;
class USkeletalMesh : public UObject {
public:
    // glTFRuntime glTFRuntimeParserSkeletalMeshes.cpp, Houdini UnrealSkeletalMeshTranslator.cpp, Mochi
    FReferenceSkeleton& GetRefSkeleton();
    const FReferenceSkeleton& GetRefSkeleton() const;
    USkeleton* GetSkeleton();
    const USkeleton* GetSkeleton() const;
    void SetSkeleton(USkeleton*);
    UPhysicsAsset* GetPhysicsAsset() const;
    void SetPhysicsAsset(UPhysicsAsset*);
    void SetImportedBounds(const FBoxSphereBounds&);
    TArray<FSkeletalMaterial>& GetMaterials();
    int32 GetLODNum() const;
    FSkeletalMeshLODInfo* GetLODInfo(int32);
    // API Runtime/Engine/USkeletalMesh/GetMorphTargets, MCP McpAutomationBridge_SkeletonHandlers.cpp
    const TArray<TObjectPtr<UMorphTarget>>& GetMorphTargets() const;
    UMorphTarget* FindMorphTarget(FName) const;
    // IInterface_AssetUserData, as Monolith MonolithAudioPerceptionActions.cpp and Cesium use it on other assets
    UAssetUserData* GetAssetUserDataOfClass(UClass*);
    void RemoveUserDataOfClass(UClass*);
    void AddAssetUserData(UAssetUserData*);
#if WITH_EDITOR
    // API Runtime/Engine/USkeletalMesh/GetMeshDescription and FCommitMeshDescriptionParams, VRM4U
    // VrmConvertMorphTarget.cpp
    FMeshDescription* GetMeshDescription(int32) const;
    bool CommitMeshDescription(int32);
    // Others
    bool ModifyMeshDescription(int32);
#endif
};

//// SkeletalMeshTypes.h
// API Runtime/Engine/FScopedSkeletalMeshPostEditChang-
class USkeletalMesh;
class FScopedSkeletalMeshPostEditChange {
public:
    FScopedSkeletalMeshPostEditChange(USkeletalMesh*);
};

//// StaticToSkeletalMeshConverter.h
#include "Engine/SkinnedAssetCommon.h"
// API Developer/SkeletalMeshUtilitiesCommon/FStaticToSkeletalMeshConverter, 5.3 and 5.8. Where they part: Mochi.
class USkeletalMesh;
struct FMeshDescription;
struct FReferenceSkeleton;
struct FStaticToSkeletalMeshConverter {
#if ENGINE_MINOR_VERSION < 8
    static bool InitializeSkeletalMeshFromMeshDescriptions(USkeletalMesh*, TArrayView<const FMeshDescription*>,
        TConstArrayView<FSkeletalMaterial>,
        const FReferenceSkeleton&, bool bRecomputeNormals, bool bRecomputeTangents);
#else
    struct FInitializationParams {
        TConstArrayView<FSkeletalMaterial> Materials;
        bool bRecomputeNormals, bRecomputeTangents;
    };
    static bool InitializeSkeletalMeshFromMeshDescriptions(USkeletalMesh*, TArrayView<const FMeshDescription*>, const
        FReferenceSkeleton&, const FInitializationParams&);
#endif
};

//// Components/SkeletalMeshComponent.h
#include "UObject/Object.h"
// Kawaii KawaiiPhysicsEditMode.cpp, MCP McpAutomationBridge_SkeletonHandlers.cpp
class USkeletalMesh;
class USkeletalMeshComponent : public UObject {
public:
    USkeletalMesh* GetSkeletalMeshAsset() const;
    void SetMorphTarget(FName, float);
};

//// PhysicsEngine/SkeletalBodySetup.h
#include "UObject/Object.h"
// VRM4U VrmConvertModel.cpp and LoaderBPFunctionLibrary.cpp
enum ECollisionTraceFlag { CTF_UseSimpleAsComplex };
struct FKSphylElem {
    FVector Center;
    FRotator Rotation;
    float Radius, Length;
};
class USkeletalBodySetup : public UObject {
public:
    FName BoneName;
    ECollisionTraceFlag CollisionTraceFlag;
    struct {
        TArray<FKSphylElem> SphylElems;
    } AggGeom;
};

//// PhysicsEngine/PhysicsConstraintTemplate.h
#include "UObject/Object.h"
// VRM4U VrmConvertModel.cpp and LoaderBPFunctionLibrary.cpp, glTFRuntime glTFRuntimeParserSkeletalMeshes.cpp
namespace EConstraintFrame {
enum Type { Frame1, Frame2 };
}
enum EAngularConstraintMotion { ACM_Limited };
struct FConstraintInstance {
    FName JointName, ConstraintBone1, ConstraintBone2;
    void SetRefFrame(EConstraintFrame::Type, const FTransform&);
    void SetAngularTwistLimit(EAngularConstraintMotion, float);
    void SetAngularSwing1Limit(EAngularConstraintMotion, float);
    void SetAngularSwing2Limit(EAngularConstraintMotion, float);
};
class UPhysicsConstraintTemplate : public UObject {
public:
    FConstraintInstance DefaultInstance;
    void SetDefaultProfile(FConstraintInstance&);
};

//// PhysicsEngine/PhysicsAsset.h
#include "UObject/Object.h"
// VRM4U VrmConvertModel.cpp, glTFRuntime glTFRuntimeParserSkeletalMeshes.cpp
class UPhysicsConstraintTemplate;
class USkeletalBodySetup;
class USkeletalMesh;
class UPhysicsAsset : public UObject {
public:
    TArray<TObjectPtr<USkeletalBodySetup>> SkeletalBodySetups;
    TArray<TObjectPtr<UPhysicsConstraintTemplate>> ConstraintSetup;
    void DisableCollision(int32, int32);
    void UpdateBodySetupIndexMap();
    void UpdateBoundsBodiesArray();
    void SetPreviewMesh(USkeletalMesh*);
};
