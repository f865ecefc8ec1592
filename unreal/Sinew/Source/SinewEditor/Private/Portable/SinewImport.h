// From a static mesh's arrays to all that its assets hold.
#pragma once

#include "Portable/SinewSession.h"

namespace Sinew {

struct FImportSettings {
    // The static mesh's build scale. It may mirror.
    FVec Scale{1, 1, 1};
    // In centimetres. Zero keeps the mesh's own.
    float Height = 0;
    // As in SinewRigOptions.
    uint32_t Plan = SINEW_PLAN_AUTO, Up = SINEW_AXIS_AUTO, Forward = SINEW_AXIS_AUTO, MaxBones = 0, Influences = 4;
    bool bTwist = true, bChains = true, bFace = true, bVisemes = false, bCollision = true;
    bool bGaits = false, bRootMotion = false;
    std::string Edits;
    // A Skeleton to bind to, or empty for a new one.
    FBones Skeleton;
    bool bMatchPose = true;
    // The paint of each polygon group, in which a sealed face is found. It may be empty.
    std::vector<FSlot> Slots;
    // It needs bFace.
    bool bOpenFace = false;
    // They take the place of the source's coarser LODs, and with bReplaceFullMesh of its first too.
    std::vector<FLevel> Levels;
    bool bReplaceFullMesh = false, bSplitHead = false;
};

struct FImported {
    // They stand on the origin and face +Y, unless the Skeleton's pose faces another way.
    std::vector<FMesh> Lods;
    // The source's, and any more that unwelded LODs need. Either every LOD is unwelded or none is.
    std::vector<FSlot> Slots;
    FBones Bones;
    // Empty if it was not asked for or could not be baked.
    std::vector<uint8_t> Blob;
    std::vector<FClip> Gaits;
    bool bHumanoid = false;
    // The triangles of the source's descriptions have to be turned over.
    bool bMirrored = false;
};

// A face, gaits or collision data that cannot be made are a warning, since the rig is of use without them.
// A face that is to be opened and levels are not: they are why the mesh is changed.
bool Import(FSession& Session, const std::vector<FSource>& Lods, const FImportSettings& Settings, FImported& Result);

// Makes springs of the bones that are named as hair or cloth. A Skeleton does not say which swing.
FBones WithSprings(FBones Bones);

// Gives each LOD its NewMorphs. Only the first has to have a face.
bool AddFaces(FSession& Session, std::vector<FMesh>& Lods, const FBones& Bones, const FFaceSettings& Settings,
              float From, float To);

}
