// Reads materials' base colours, and makes the materials of an opened face.
#pragma once

#include "CoreMinimal.h"
#include "Engine/SkinnedAssetCommon.h"
#include "Portable/SinewSurface.h"

class FSinewAction;

namespace SinewMaterials {

// A slot for each material, with its paint. Textures are read at a larger size if the eyes are to be copied from them.
std::vector<Sinew::FSlot> Read(const TArray<FSkeletalMaterial>& Materials, bool bToOpen);

// Adds a material for each of the slots after those that Materials has.
void Add(FSinewAction& Action, const std::vector<Sinew::FSlot>& Slots, TArray<FSkeletalMaterial>& Materials);

}
