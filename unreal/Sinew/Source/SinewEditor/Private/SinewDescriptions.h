// Copies between mesh descriptions and the portable code's arrays.
#pragma once

#include "CoreMinimal.h"
#include "Engine/SkinnedAssetCommon.h"
#include "MeshDescription.h"
#include "Portable/SinewMesh.h"

class UStaticMesh;
struct FReferenceSkeleton;

// Static meshes joined into descriptions that have a skeletal mesh's attributes, and one polygon group a material.
struct FSinewJoinedMesh {
    explicit FSinewJoinedMesh(const TArray<UStaticMesh*>& Parts);

    // Those that every part has a source for.
    TArray<FMeshDescription> Lods;
    TArray<FSkeletalMaterial> Materials;
    bool bRecomputeNormals = false, bRecomputeTangents = false;
};

namespace SinewDescriptions {

// The looks are for finding a painted face, and for the jobs that change a mesh.
Sinew::FSource ReadGeometry(const FMeshDescription& Description, bool bLooks);

// With its weights and morph targets.
Sinew::FMesh ReadSkinned(FMeshDescription& Description, bool bLooks = false);

// A description of an unwelded mesh, with one polygon group a material. It has yet to get its skin and morph targets.
FMeshDescription Describe(const Sinew::FMesh& Mesh, const TArray<FSkeletalMaterial>& Materials);

// Moves the vertices to where the mesh has them, and writes the bones and the weights.
void WriteSkin(const Sinew::FMesh& Mesh, const FReferenceSkeleton& Skeleton, bool bMirrored,
               FMeshDescription& Description);

// Writes the mesh's NewMorphs, in place of any that have their names.
void WriteMorphs(const Sinew::FMesh& Mesh, FMeshDescription& Description);

}
