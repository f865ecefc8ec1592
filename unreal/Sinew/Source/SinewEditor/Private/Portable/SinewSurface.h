// What the jobs that change a mesh need of it besides its positions, and the way back from their copies.
#pragma once

#include <memory>

#include "Portable/SinewMesh.h"

namespace Sinew {

// sRGB bytes of red, green, blue and alpha. The first row is the top one, at v = 0.
struct FPicture {
    uint32_t Width = 0, Height = 0;
    std::vector<uint8_t> Pixels;
};

// A material's base colour.
struct FPaint {
    // Linear. It multiplies the texture or, if there is none, the vertices' colours.
    FVec Colour{1, 1, 1};
    std::shared_ptr<const FPicture> Texture;
    // Only Sinew's own have one.
    float Roughness = 0;
};

// A material slot. The source's polygon groups come first, and then any that Sinew adds.
struct FSlot {
    std::string Name;
    FPaint Paint;
    // For a head that was split off, the slot whose material it shares.
    int Body = -1;
    // It is part of an opened face, and needs a material made of its paint.
    bool bNew = false;
};

// The same mesh with a vertex for each look that a vertex has, and with normals and tangents that have followed it.
FMesh Unwelded(const FMesh& Mesh);

// An unwelded mesh's surface as the C API's struct, which points into it and into the slots.
class FApiSurface {
public:
    // With slots it has the colours that their materials draw, in which a face is found.
    FApiSurface(const FMesh& Mesh, const std::vector<FSlot>& Slots);
    FApiSurface(const FApiSurface&) = delete;
    const SinewSurface* Get() const { return &Struct; }

private:
    std::vector<float> Normals, Uvs, Colours;
    std::vector<SinewMorph> Morphs;
    std::vector<SinewMaterial> Materials;
    SinewSurface Struct = Sized<SinewSurface>();
};

// A job's copy of an unwelded mesh. Its shapes are the NewMorphs. It adds the slots that it needs, or finds them.
FMesh MeshOf(const SinewCopy& Copy, const FMesh& Source, std::vector<FSlot>& Slots);

// Gives one ID to the vertices that can never part, so that the engine shades morph targets across UV seams.
void Weld(FMesh& Mesh);

// The positions, triangles and looks of the description that an unwelded mesh needs. Its groups are the slots.
FSource SourceOf(const FMesh& Mesh);

}
