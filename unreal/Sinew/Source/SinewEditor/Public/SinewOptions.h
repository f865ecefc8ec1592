// What the dialogs show, and what scripts pass.
#pragma once

#include "CoreMinimal.h"
#include "UObject/Object.h"
#include "UObject/SoftObjectPath.h"

#include "SinewOptions.generated.h"

class UAnimSequence;
class USkeletalMesh;
class USkeleton;

/** In the order of the C API's SinewPlan. */
UENUM(BlueprintType)
enum class ESinewPlan : uint8 { Detect, Biped, Quadruped, Avian, Aquatic, Serpent, Hexapod, Octopod, Other };

/** In the order of the C API's SinewAxis. */
UENUM(BlueprintType)
enum class ESinewAxis : uint8 { Detect, PositiveX, NegativeX, PositiveY, NegativeY, PositiveZ, NegativeZ };

/** One LOD to make. Bones that it drops stay in the Skeleton, and their weights go to their parents. */
USTRUCT(BlueprintType)
struct SINEWEDITOR_API FSinewLevel {
    GENERATED_BODY()

    /** The most triangles, which must be fewer than the level before has. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Level", meta = (ClampMin = "1"))
    int32 Triangles = 10000;

    /** The most bones that move one vertex. Zero keeps as many as the full mesh has. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Level", meta = (ClampMin = "0", ClampMax = "8"))
    int32 Influences = 0;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Level")
    bool bDropFingers = false;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Level")
    bool bDropTwist = false;

    /** The jaw's and the eyes' bones. Morph targets stay. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Level")
    bool bDropFace = false;
};

UCLASS(BlueprintType)
class SINEWEDITOR_API USinewRigOptions : public UObject {
    GENERATED_BODY()

public:
    /** Rigs the selected meshes as the parts of one character. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Mesh")
    bool bCombine = false;

    /** Scales the character to this height. Zero keeps its own. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Mesh", meta = (ClampMin = "0", Units = "cm"))
    float Height = 0.0f;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Mesh")
    ESinewPlan BodyPlan = ESinewPlan::Detect;

    /** The static mesh's up. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Mesh")
    ESinewAxis UpAxis = ESinewAxis::Detect;

    /** The way that the static mesh faces. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Mesh")
    ESinewAxis ForwardAxis = ESinewAxis::Detect;

    /** Pins joints and face landmarks, and marks props. Its points are in centimetres, on the standing character. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Mesh", meta = (FilePathFilter = "json"))
    FFilePath EditsFile;

    /** A Skeleton to bind to, such as SK_Mannequin, so that its animations play. Without one, a new one is made. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Skeleton")
    TObjectPtr<USkeleton> Skeleton;

    /** Poses the mesh as that Skeleton is, and makes it the reference pose. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Skeleton")
    bool bMatchPose = true;

    /** Sets that Skeleton's translation retargeting, on those bones that still have the default. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Skeleton")
    bool bSetTranslationRetargeting = true;

    /** With a new Skeleton: the mesh whose animations the IK Retargeter is to bring over, such as SKM_Manny. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Skeleton")
    TObjectPtr<USkeletalMesh> RetargetFrom;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Skeleton")
    bool bTwistBones = true;

    /** Gives bones to hair, capes, skirts, jaws and eyes. A Skeleton that is bound to gains them, with no undo. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Skeleton")
    bool bChains = true;

    /** The most bones of a new Skeleton. Zero sets no budget. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Skeleton", meta = (ClampMin = "0"))
    int32 MaxBones = 0;

    /** The most bones that move one vertex. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Skeleton", meta = (ClampMin = "1", ClampMax = "8"))
    int32 Influences = 4;

    /** Up to seven LODs to make, in place of the static mesh's own coarser ones. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "LODs")
    TArray<FSinewLevel> Levels;

    /** The first of the Levels is LOD 0, and the full mesh is left out. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "LODs")
    bool bReplaceFullMesh = false;

    /** Gives the head, and whatever else the morph targets move, sections and material slots of its own. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "LODs")
    bool bSplitHead = false;

    /** ARKit's 52 morph targets. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Also Make")
    bool bFace = true;

    /** Gives painted eyes lids, and sealed lips a mouth. It changes the mesh. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Also Make", meta = (EditCondition = "bFace"))
    bool bOpenFace = false;

    /** 15 more morph targets, for lip sync. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Also Make", meta = (EditCondition = "bFace"))
    bool bVisemes = false;

    /** The anim nodes' data, and a physics asset. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Also Make")
    bool bCollision = true;

    /** An idle and a walk, for a humanoid. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Also Make")
    bool bSampleClips = false;

    /** A looping idle, and the ways of getting about that suit the body. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Also Make")
    bool bGaits = false;

    /** The gaits travel. Otherwise they stay in place. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Also Make", meta = (EditCondition = "bGaits"))
    bool bRootMotion = false;
};

UCLASS(BlueprintType)
class SINEWEDITOR_API USinewFaceOptions : public UObject {
    GENERATED_BODY()

public:
    /** Makes ARKit's shapes again even if the mesh has them. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Face")
    bool bOverwrite = false;

    /** 15 more morph targets, for lip sync. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Face")
    bool bVisemes = false;

    /** Pins face landmarks. Its points are in centimetres, in the mesh's space. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Face", meta = (FilePathFilter = "json"))
    FFilePath EditsFile;
};

UCLASS(BlueprintType)
class SINEWEDITOR_API USinewCleanOptions : public UObject {
    GENERATED_BODY()

public:
    /** The body that the limbs are kept out of. Without it, the animation's or its Skeleton's preview mesh. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Clean Copy")
    TObjectPtr<USkeletalMesh> Mesh;

    /** The room left between surfaces that crossed. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Clean Copy", meta = (ClampMin = "0", Units = "cm"))
    float Margin = 0.0f;

    /** A clap still meets, and planted feet stay. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Clean Copy")
    bool bKeepContacts = true;

    /** Does what the anim node does, which is much faster than solving on the triangles. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Clean Copy")
    bool bRealtimeSolver = false;
};

UCLASS(BlueprintType)
class SINEWEDITOR_API USinewGaitOptions : public UObject {
    GENERATED_BODY()

public:
    /** The gaits travel. Otherwise they stay in place, and their SinewSpeed curve says how fast they would go. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Gaits")
    bool bRootMotion = false;

    /** Whether a body with no legs swims or slithers. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Gaits")
    ESinewPlan BodyPlan = ESinewPlan::Detect;
};

UCLASS(BlueprintType)
class SINEWEDITOR_API USinewRetargetOptions : public UObject {
    GENERATED_BODY()

public:
    /** A GLB, glTF, VRM, FBX or BVH file with clips, whose body plan is the mesh's. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Source",
              meta = (FilePathFilter = "Clips|*.glb;*.gltf;*.vrm;*.fbx;*.bvh"))
    FFilePath File;

    /** The name of the one clip to take from that file. Empty takes them all. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Source")
    FString Only;

    /** Animations of other Skeletons. Only their bones' motion is brought over. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Source")
    TArray<TObjectPtr<UAnimSequence>> Animations;

    /** Removes the root motion. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Motion")
    bool bInPlace = false;

    /** Holds feet still and on the floor wherever the source's are. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Motion")
    bool bPlantFeet = true;

    /** Turns bones until the limbs are out of the body. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Motion")
    bool bUntangle = false;
};

UCLASS(BlueprintType)
class SINEWEDITOR_API USinewVideoOptions : public UObject {
    GENERATED_BODY()

public:
    /** A video of this character, whose camera is fixed and whose first frame shows the reference pose. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Video")
    FFilePath File;

    /** Or a folder of PNG, JPEG, BMP or TGA frames, which needs no ffmpeg. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Video")
    FDirectoryPath Frames;

    /** The ffmpeg program, if it is not on the PATH. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Video")
    FFilePath Ffmpeg;

    /** Zero means a file's own, or else 30. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Video", meta = (ClampMin = "0", ClampMax = "240"))
    float FramesPerSecond = 0.0f;

    /** Scales how much the motion is smoothed. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Video", meta = (ClampMin = "0", ClampMax = "100"))
    float Smoothing = 1.0f;

    /** From the picture's top to its bottom, in degrees. Zero estimates the whole camera. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Camera", meta = (ClampMin = "0", ClampMax = "150"))
    float VerticalFieldOfView = 0.0f;

    /** With a field of view: the camera's place in the mesh's space. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Camera")
    FVector CameraLocation = FVector(0.0, 400.0, 90.0);

    /** With a field of view: its rotation, as a camera actor's is. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Camera")
    FRotator CameraRotation = FRotator(0.0, -90.0, 0.0);
};

UCLASS()
class SINEWEDITOR_API USinewTakeOptions : public UObject {
    GENERATED_BODY()

public:
    /** The CSV file that the Live Link Face app saved. */
    UPROPERTY(EditAnywhere, Category = "Take", meta = (FilePathFilter = "csv"))
    FFilePath File;
};
