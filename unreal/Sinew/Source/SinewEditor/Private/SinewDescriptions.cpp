#include "SinewDescriptions.h"

#include "BoneWeights.h"
#include "Engine/StaticMesh.h"
#include "Portable/SinewSurface.h"
#include "SinewConvert.h"
#include "SkeletalMeshAttributes.h"
#include "StaticMeshAttributes.h"
#include "StaticMeshOperations.h"

namespace {

FSkeletalMaterial MaterialOf(UMaterialInterface* Interface, FName Slot) {
    FSkeletalMaterial Material;
    Material.MaterialInterface = Interface;
    Material.MaterialSlotName = Slot;
    Material.ImportedMaterialSlotName = Slot;
    return Material;
}

// The index in Materials of each of a part's slots. Parts share a slot only if its name and material both agree.
TArray<int32> AddMaterials(const UStaticMesh& Part, TArray<FSkeletalMaterial>& Materials) {
    TArray<int32> Indices;
    for (const FStaticMaterial& Slot : Part.GetStaticMaterials()) {
        FName Name = Slot.MaterialSlotName.IsNone() ? FName(TEXT("Material")) : Slot.MaterialSlotName;
        const auto HasName = [&Name](const FSkeletalMaterial& Own) { return Own.MaterialSlotName == Name; };
        int32 Index = Materials.IndexOfByPredicate(HasName);
        while (Index != INDEX_NONE && Materials[Index].MaterialInterface != Slot.MaterialInterface) {
            Name.SetNumber(Name.GetNumber() + 1);
            Index = Materials.IndexOfByPredicate(HasName);
        }
        Indices.Add(Index != INDEX_NONE ? Index : Materials.Add(MaterialOf(Slot.MaterialInterface.Get(), Name)));
    }
    return Indices;
}

bool HasSource(const TArray<UStaticMesh*>& Parts, int32 Lod) {
    return !Parts.ContainsByPredicate(
        [Lod](const UStaticMesh* Part) { return Lod >= Part->GetNumSourceModels() || !Part->GetMeshDescription(Lod); });
}

FVertexID IdOf(const Sinew::FMesh& Mesh, size_t Vertex) { return FVertexID(static_cast<int32>(Mesh.Ids[Vertex])); }

void Prepare(FMeshDescription& Description, const TArray<FSkeletalMaterial>& Materials) {
    FSkeletalMeshAttributes Attributes(Description);
    Attributes.Register();
    for (const FSkeletalMaterial& Material : Materials) {
        const FPolygonGroupID Group = Description.CreatePolygonGroup();
        Attributes.GetPolygonGroupMaterialSlotNames()[Group] = Material.MaterialSlotName;
    }
}

Sinew::FLooks ReadLooks(const FMeshDescription& Description) {
    using Sinew::FLooks;
    const FStaticMeshConstAttributes Attributes(Description);
    const TVertexInstanceAttributesConstRef<FVector3f> Normals = Attributes.GetVertexInstanceNormals();
    const TVertexInstanceAttributesConstRef<FVector3f> Tangents = Attributes.GetVertexInstanceTangents();
    const TVertexInstanceAttributesConstRef<float> Signs = Attributes.GetVertexInstanceBinormalSigns();
    const TVertexInstanceAttributesConstRef<FVector4f> Colours = Attributes.GetVertexInstanceColors();
    const TVertexInstanceAttributesConstRef<FVector2f> Uvs = Attributes.GetVertexInstanceUVs();
    FLooks Looks;
    Looks.UvCount = static_cast<size_t>(std::max(Uvs.GetNumChannels(), 1));
    for (const FTriangleID Triangle : Description.Triangles().GetElementIDs()) {
        for (int32 Corner = 0; Corner < 3; ++Corner) {
            const FVertexInstanceID Instance = Description.GetTriangleVertexInstance(Triangle, Corner);
            float* const Look = Looks.Add();
            Sinew::ToVec(Normals[Instance]).Store(Look + FLooks::Normal);
            Sinew::ToVec(Tangents[Instance]).Store(Look + FLooks::Tangent);
            Look[FLooks::Sign] = Signs[Instance];
            const FVector4f Colour = Colours[Instance];
            Sinew::FVec{Colour.X, Colour.Y, Colour.Z}.Store(Look + FLooks::Colour);
            Look[FLooks::Colour + 3] = Colour.W;
            for (int32 Channel = 0; Channel < Uvs.GetNumChannels(); ++Channel) {
                const FVector2f Uv = Uvs.Get(Instance, Channel);
                Look[FLooks::Uv + 2 * Channel] = Uv.X;
                Look[FLooks::Uv + 2 * Channel + 1] = Uv.Y;
            }
        }
    }
    return Looks;
}

}

FSinewJoinedMesh::FSinewJoinedMesh(const TArray<UStaticMesh*>& Parts) {
    TArray<TArray<int32>> SlotsOf;
    for (const UStaticMesh* Part : Parts) SlotsOf.Add(AddMaterials(*Part, Materials));
    if (Materials.IsEmpty()) Materials.Add(MaterialOf(nullptr, TEXT("Material")));

    for (int32 Lod = 0; !Parts.IsEmpty() && HasSource(Parts, Lod); ++Lod) {
        FMeshDescription& Joined = Lods.AddDefaulted_GetRef();
        Prepare(Joined, Materials);
        for (int32 Index = 0; Index < Parts.Num(); ++Index) {
            const UStaticMesh& Part = *Parts[Index];
            const TArray<int32>& Slots = SlotsOf[Index];
            FStaticMeshOperations::FAppendSettings Settings;
            Settings.PolygonGroupsDelegate.BindLambda(
                [&](const FMeshDescription& From, FMeshDescription&, PolygonGroupMap& Remap) {
                    // Each polygon group is a section, whose slot the artist may have changed since the import.
                    int32 Section = 0;
                    for (const FPolygonGroupID Group : From.PolygonGroups().GetElementIDs()) {
                        const int32 Slot = Part.GetSectionInfoMap().Get(Lod, Section++).MaterialIndex;
                        Remap.Add(Group, FPolygonGroupID(Slots.IsValidIndex(Slot) ? Slots[Slot] : 0));
                    }
                });
            FStaticMeshOperations::AppendMeshDescription(*Part.GetMeshDescription(Lod), Joined, Settings);
            bRecomputeNormals |= Part.GetSourceModel(Lod).BuildSettings.bRecomputeNormals != 0;
            bRecomputeTangents |= Part.GetSourceModel(Lod).BuildSettings.bRecomputeTangents != 0;
        }
    }
}

Sinew::FSource SinewDescriptions::ReadGeometry(const FMeshDescription& Description, bool bLooks) {
    const FStaticMeshConstAttributes Attributes(Description);
    const TVertexAttributesConstRef<FVector3f> Positions = Attributes.GetVertexPositions();
    Sinew::FSource Source;
    Source.Positions.resize(Description.Vertices().GetArraySize());
    for (const FVertexID Vertex : Description.Vertices().GetElementIDs()) {
        Source.Positions[Vertex.GetValue()] = Sinew::ToVec(Positions[Vertex]);
    }
    Source.Groups.resize(Description.PolygonGroups().GetArraySize());
    for (const FPolygonGroupID Group : Description.PolygonGroups().GetElementIDs()) {
        Source.Groups[Group.GetValue()] =
            Sinew::ToUtf8(Attributes.GetPolygonGroupMaterialSlotNames()[Group].ToString());
    }
    for (const FTriangleID Triangle : Description.Triangles().GetElementIDs()) {
        Sinew::FSource::FTriangle& Own = Source.Triangles.emplace_back();
        Own.Group = static_cast<uint32>(Description.GetTrianglePolygonGroup(Triangle).GetValue());
        for (int32 Corner = 0; Corner < 3; ++Corner) {
            const FVertexInstanceID Instance = Description.GetTriangleVertexInstance(Triangle, Corner);
            Own.Vertices[Corner] = static_cast<uint32>(Description.GetVertexInstanceVertex(Instance).GetValue());
        }
    }
    if (bLooks) Source.Looks = ReadLooks(Description);
    return Source;
}

Sinew::FMesh SinewDescriptions::ReadSkinned(FMeshDescription& Description, bool bLooks) {
    Sinew::FSource Source = ReadGeometry(Description, bLooks);
    const FSkeletalMeshConstAttributes Skin(Description);
    const FSkinWeightsVertexAttributesConstRef Weights = Skin.GetVertexSkinWeights();
    Source.Weights.resize(Source.Positions.size());
    for (const FVertexID Vertex : Description.Vertices().GetElementIDs()) {
        for (const UE::AnimationCore::FBoneWeight Weight : Weights.Get(Vertex)) {
            Source.Weights[Vertex.GetValue()].push_back({Weight.GetBoneIndex(), Weight.GetWeight()});
        }
    }
    FSkeletalMeshAttributes Attributes(Description);
    for (const FName& Name : Attributes.GetMorphTargetNames()) {
        const TVertexAttributesRef<FVector3f> Offsets = Attributes.GetVertexMorphPositionDelta(Name);
        Sinew::FMorph& Morph = Source.Morphs.emplace_back();
        Morph.Name = Sinew::ToUtf8(Name.ToString());
        for (const FVertexID Vertex : Description.Vertices().GetElementIDs()) {
            if (Offsets[Vertex].IsNearlyZero()) continue;
            Morph.Vertices.push_back(static_cast<uint32>(Vertex.GetValue()));
            Morph.Offsets.push_back(Sinew::ToVec(Offsets[Vertex]));
        }
    }
    return Sinew::FMesh(Source);
}

FMeshDescription SinewDescriptions::Describe(const Sinew::FMesh& Mesh, const TArray<FSkeletalMaterial>& Materials) {
    using Sinew::FLooks;
    const Sinew::FSource Source = Sinew::SourceOf(Mesh);
    FMeshDescription Description;
    Prepare(Description, Materials);
    FSkeletalMeshAttributes Attributes(Description);
    TVertexAttributesRef<FVector3f> Positions = Attributes.GetVertexPositions();
    TVertexInstanceAttributesRef<FVector3f> Normals = Attributes.GetVertexInstanceNormals();
    TVertexInstanceAttributesRef<FVector3f> Tangents = Attributes.GetVertexInstanceTangents();
    TVertexInstanceAttributesRef<float> Signs = Attributes.GetVertexInstanceBinormalSigns();
    TVertexInstanceAttributesRef<FVector4f> Colours = Attributes.GetVertexInstanceColors();
    TVertexInstanceAttributesRef<FVector2f> Uvs = Attributes.GetVertexInstanceUVs();
    Uvs.SetNumChannels(static_cast<int32>(Source.Looks.UvCount));
    // A new description counts its IDs from zero.
    for (const Sinew::FVec& Position : Source.Positions) {
        const FVertexID Vertex = Description.CreateVertex();
        Positions[Vertex] = Sinew::ToVector(Position);
    }
    TArray<FVertexInstanceID> Instances;
    size_t Corner = 0;
    for (const Sinew::FSource::FTriangle& Triangle : Source.Triangles) {
        Instances.Reset();
        for (const uint32_t Id : Triangle.Vertices) {
            const FVertexInstanceID Instance = Description.CreateVertexInstance(FVertexID(static_cast<int32>(Id)));
            const float *const Look = Source.Looks.Row(Corner++), *const Colour = Look + FLooks::Colour;
            Normals[Instance] = Sinew::ToVector(Sinew::FVec::Of(Look + FLooks::Normal));
            Tangents[Instance] = Sinew::ToVector(Sinew::FVec::Of(Look + FLooks::Tangent));
            Signs[Instance] = Look[FLooks::Sign];
            Colours[Instance] = FVector4f(Colour[0], Colour[1], Colour[2], Colour[3]);
            for (int32 Channel = 0; Channel < Uvs.GetNumChannels(); ++Channel) {
                const float* const Uv = Look + FLooks::Uv + 2 * Channel;
                Uvs.Set(Instance, Channel, FVector2f(Uv[0], Uv[1]));
            }
            Instances.Add(Instance);
        }
        Description.CreateTriangle(FPolygonGroupID(static_cast<int32>(Triangle.Group)), Instances);
    }
    return Description;
}

void SinewDescriptions::WriteSkin(const Sinew::FMesh& Mesh, const FReferenceSkeleton& Skeleton, bool bMirrored,
                                  FMeshDescription& Description) {
    using UE::AnimationCore::FBoneWeight;
    using UE::AnimationCore::FBoneWeights;
    FSkeletalMeshAttributes Attributes(Description);
    for (int32 Index = 0; Index < Skeleton.GetRawBoneNum(); ++Index) {
        const FBoneID Bone = Attributes.CreateBone();
        Attributes.GetBoneNames().Set(Bone, Skeleton.GetBoneName(Index));
        Attributes.GetBoneParentIndices().Set(Bone, Skeleton.GetParentIndex(Index));
        Attributes.GetBonePoses().Set(Bone, Skeleton.GetRawRefBonePose()[Index]);
    }

    // A vertex that no triangle uses is not in the mesh. It stays on the root.
    FSkinWeightsVertexAttributesRef Weights = Attributes.GetVertexSkinWeights();
    TArray<FBoneWeight> Slots;
    Slots.Add(FBoneWeight(static_cast<FBoneIndexType>(0), 1.0f));
    const FBoneWeights OnRoot = FBoneWeights::Create(Slots);
    for (const FVertexID Vertex : Description.Vertices().GetElementIDs()) Weights.Set(Vertex, OnRoot);

    TVertexAttributesRef<FVector3f> Positions = Attributes.GetVertexPositions();
    std::vector<Sinew::FAffine> MoveOf(Description.Vertices().GetArraySize());
    for (size_t Vertex = 0; Vertex < Mesh.Ids.size(); ++Vertex) {
        Slots.Reset();
        for (size_t Slot = Vertex * Mesh.Influences; Slot < (Vertex + 1) * Mesh.Influences; ++Slot) {
            if (Mesh.Weights[Slot] > 0) Slots.Add(FBoneWeight(Mesh.WeightBones[Slot], Mesh.Weights[Slot]));
        }
        Weights.Set(IdOf(Mesh, Vertex), FBoneWeights::Create(Slots));
        Positions[IdOf(Mesh, Vertex)] = Sinew::ToVector(Mesh.Positions[Vertex]);
        MoveOf[Mesh.Ids[Vertex]] = Mesh.Moved[Vertex];
    }

    TVertexInstanceAttributesRef<FVector3f> Normals = Attributes.GetVertexInstanceNormals();
    TVertexInstanceAttributesRef<FVector3f> Tangents = Attributes.GetVertexInstanceTangents();
    TVertexInstanceAttributesRef<float> Signs = Attributes.GetVertexInstanceBinormalSigns();
    for (const FVertexInstanceID Instance : Description.VertexInstances().GetElementIDs()) {
        const Sinew::FAffine& Matrix = MoveOf[Description.GetVertexInstanceVertex(Instance).GetValue()];
        Normals[Instance] = Sinew::ToVector(Matrix.Normal(Sinew::ToVec(Normals[Instance])));
        Tangents[Instance] = Sinew::ToVector(Matrix.Direction(Sinew::ToVec(Tangents[Instance])).Unit());
        if (bMirrored) Signs[Instance] = -Signs[Instance];
    }
    if (bMirrored) Description.ReverseAllPolygonFacing();
}

void SinewDescriptions::WriteMorphs(const Sinew::FMesh& Mesh, FMeshDescription& Description) {
    FSkeletalMeshAttributes Attributes(Description);
    for (const Sinew::FMorph& Morph : Mesh.NewMorphs) {
        const FName Name = Sinew::ToName(Morph.Name);
        Attributes.UnregisterMorphTargetAttribute(Name);
        // The engine then works out the normals.
        Attributes.RegisterMorphTargetAttribute(Name, /*bIncludeNormals=*/false);
        TVertexAttributesRef<FVector3f> Offsets = Attributes.GetVertexMorphPositionDelta(Name);
        for (size_t Row = 0; Row < Morph.Vertices.size(); ++Row) {
            Offsets.Set(IdOf(Mesh, Morph.Vertices[Row]), Sinew::ToVector(Morph.Offsets[Row]));
        }
    }
}
