#include "Portable/SinewSurface.h"

#include <unordered_map>

namespace Sinew {
namespace {

template <typename T> void Append(std::string& Key, const T* Values, size_t Count = 1) {
    Key.append(reinterpret_cast<const char*>(Values), Count * sizeof(T));
}

// A static mesh whose normals the engine computes may hold none.
std::vector<FVec> SmoothNormals(const FMesh& Mesh) {
    std::vector<FVec> OfId(Mesh.Ids.empty() ? 0 : *std::max_element(Mesh.Ids.begin(), Mesh.Ids.end()) + 1);
    for (size_t At = 0; At < Mesh.Indices.size(); At += 3) {
        const auto Corner = [&](size_t Which) { return Mesh.Positions[Mesh.Indices[At + Which]]; };
        const FVec Facing = (Corner(1) - Corner(0)).Cross(Corner(2) - Corner(0));
        for (size_t Which = 0; Which < 3; ++Which) {
            FVec& Sum = OfId[Mesh.Ids[Mesh.Indices[At + Which]]];
            Sum = Sum + Facing;
        }
    }
    return OfId;
}

// A lid takes its look from skin that faces another way, and a tooth has no tangent to take.
FVec TangentAcross(FVec Normal, FVec Wanted) {
    const auto Across = [&](FVec Way) { return Way - Normal * Way.Dot(Normal); };
    return Across(Across(Wanted).Length() > 0.001f ? Wanted : std::abs(Normal.X) < 0.9f ? AlongX : AlongY).Unit();
}

uint32_t AddSlot(std::vector<FSlot>& Slots, FSlot Slot) {
    const auto IsSame = [&](const FSlot& Own) {
        const FPicture *A = Own.Paint.Texture.get(), *B = Slot.Paint.Texture.get();
        return Own.bNew == Slot.bNew && Own.Body == Slot.Body &&
               (!Slot.bNew || (Own.Name.rfind(Slot.Name, 0) == 0 && (A && B ? A->Pixels == B->Pixels : A == B)));
    };
    const auto Found = std::find_if(Slots.begin(), Slots.end(), IsSame);
    if (Found != Slots.end()) return static_cast<uint32_t>(Found - Slots.begin());
    const std::string Stem = Slot.Name;
    const auto IsTaken = [&](const FSlot& Own) { return IsSameName(Own.Name, Slot.Name); };
    for (int Number = 2; std::any_of(Slots.begin(), Slots.end(), IsTaken); ++Number)
        Slot.Name = Stem + "_" + std::to_string(Number);
    Slots.push_back(std::move(Slot));
    return static_cast<uint32_t>(Slots.size() - 1);
}

uint32_t SlotOf(const SinewCopy& Copy, size_t Part, const FMesh& Source, std::vector<FSlot>& Slots) {
    const SinewPartOrigin& Origin = Copy.parts[Part];
    const uint32_t Home = Source.Parts[Origin.part].Slot;
    if (Origin.new_material) {
        const SinewMaterial& Material = Copy.surface->materials[Part];
        FSlot Slot{Copy.mesh->parts[Part].material, {FVec::Of(Material.colour), {}, Material.roughness}, -1, true};
        std::replace(Slot.Name.begin(), Slot.Name.end(), ' ', '_');
        if (Material.pixels) {
            const uint8_t* const End = Material.pixels + size_t{4} * Material.width * Material.height;
            Slot.Paint.Texture =
                std::make_shared<FPicture>(FPicture{Material.width, Material.height, {Material.pixels, End}});
        }
        return AddSlot(Slots, std::move(Slot));
    }
    const auto IsItsBody = [&](const SinewPartOrigin& Own) { return !Own.head && Source.Parts[Own.part].Slot == Home; };
    const auto IsItsHead = [&](const FSlot& Own) { return Own.Body == static_cast<int>(Home); };
    // A slot that is all head needs no other, unless a finer LOD has given it one.
    const bool bParts = Origin.head && (std::any_of(Copy.parts, Copy.parts + Copy.mesh->part_count, IsItsBody) ||
                                        std::any_of(Slots.begin(), Slots.end(), IsItsHead));
    return bParts ? AddSlot(Slots, {Slots[Home].Name + "_Head", Slots[Home].Paint, static_cast<int>(Home)}) : Home;
}

void AddLook(const SinewCopy& Copy, size_t Vertex, bool bNew, const FLooks& Source, FLooks& Looks) {
    float* const Look = Looks.Add();
    if (bNew) {
        std::copy_n(Copy.surface->uvs + 2 * Vertex, 2, Look + FLooks::Uv);
    } else {
        const SinewOrigin& Origin = Copy.looks[Vertex];
        for (size_t At = 0; At < Looks.Width(); ++At) {
            Look[At] = 0;
            for (int Corner = 0; Corner < 3; ++Corner)
                Look[At] += Origin.shares[Corner] * Source.Row(Origin.vertices[Corner])[At];
        }
    }
    const FVec Normal = FVec::Of(Copy.surface->normals + 3 * Vertex), Tangent = FVec::Of(Look + FLooks::Tangent);
    Normal.Store(Look + FLooks::Normal);
    // Tangents that the source lacks are left to the engine.
    if (bNew || Tangent.Length() > 0) TangentAcross(Normal, Tangent).Store(Look + FLooks::Tangent);
    Look[FLooks::Sign] = Look[FLooks::Sign] < 0 ? -1.0f : 1.0f;
}

}

FMesh Unwelded(const FMesh& Mesh) {
    FMesh Result;
    Result.bUnwelded = true;
    Result.Influences = Mesh.Influences;
    Result.Looks.UvCount = Mesh.Looks.UvCount;
    const std::vector<FVec> Smooth = SmoothNormals(Mesh);
    std::vector<std::vector<uint32_t>> HeirsOf(Mesh.Positions.size());
    // The look that each new vertex was made for.
    std::vector<const float*> MadeFor;
    FLooks Plain;
    Plain.Add();
    for (FMesh::FPart Part : Mesh.Parts) {
        Part.FirstVertex = Result.Positions.size();
        for (size_t At = 3 * Part.FirstTriangle; At < 3 * (Part.FirstTriangle + Part.TriangleCount); ++At) {
            const uint32_t Vertex = Mesh.Indices[At];
            const float* const Given =
                Mesh.Looks.Values.empty() ? Plain.Row(0) : Mesh.Looks.Row(Mesh.bUnwelded ? Vertex : Mesh.Corners[At]);
            const size_t Width = Result.Looks.Width();
            const auto IsSame = [&](uint32_t Heir) { return std::equal(Given, Given + Width, MadeFor[Heir]); };
            std::vector<uint32_t>& Heirs = HeirsOf[Vertex];
            const auto Found = std::find_if(Heirs.begin(), Heirs.end(), IsSame);
            if (Found != Heirs.end()) {
                Result.Indices.push_back(*Found);
                continue;
            }
            Result.Indices.push_back(Heirs.emplace_back(static_cast<uint32_t>(MadeFor.size())));
            MadeFor.push_back(Given);
            Result.Positions.push_back(Mesh.Positions[Vertex]);
            Result.Ids.push_back(Mesh.Ids[Vertex]);
            for (size_t Slot = Vertex * Mesh.Influences; Slot < (Vertex + 1) * Mesh.Influences; ++Slot) {
                Result.WeightBones.push_back(Mesh.WeightBones[Slot]);
                Result.Weights.push_back(Mesh.Weights[Slot]);
            }
            float* const Look = Result.Looks.Add();
            std::copy_n(Given, Width, Look);
            const FAffine& Moved = Mesh.Moved[Vertex];
            const FVec Normal = Moved.Normal(FVec::Of(Given + FLooks::Normal));
            (Normal.Length() > 0 ? Normal : Smooth[Mesh.Ids[Vertex]].Unit()).Store(Look + FLooks::Normal);
            Moved.Direction(FVec::Of(Given + FLooks::Tangent)).Unit().Store(Look + FLooks::Tangent);
            if (Moved.Mirrors()) Look[FLooks::Sign] *= -1;
        }
        Part.VertexCount = Result.Positions.size() - Part.FirstVertex;
        Result.Parts.push_back(Part);
    }
    Result.Moved.resize(Result.Positions.size());
    for (const auto List : {&FMesh::Morphs, &FMesh::NewMorphs}) {
        for (const FMorph& Given : Mesh.*List) {
            FMorph& Morph = (Result.*List).emplace_back();
            Morph.Name = Given.Name;
            for (size_t Row = 0; Row < Given.Vertices.size(); ++Row) {
                const std::vector<uint32_t>& Heirs = HeirsOf[Given.Vertices[Row]];
                Morph.Vertices.insert(Morph.Vertices.end(), Heirs.begin(), Heirs.end());
                Morph.Offsets.resize(Morph.Vertices.size(), Given.Offsets[Row]);
            }
        }
    }
    return Result;
}

FApiSurface::FApiSurface(const FMesh& Mesh, const std::vector<FSlot>& Slots) : Morphs(ApiMorphs(Mesh.Morphs)) {
    for (const SinewMorph& Morph : ApiMorphs(Mesh.NewMorphs)) Morphs.push_back(Morph);
    for (const FMesh::FPart& Part : Mesh.Parts) {
        const FPaint Paint = Part.Slot < Slots.size() ? Slots[Part.Slot].Paint : FPaint();
        SinewMaterial& Material = Materials.emplace_back(Sized<SinewMaterial>());
        Paint.Colour.Store(Material.colour);
        if (Paint.Texture) {
            Material.pixels = Paint.Texture->Pixels.data();
            Material.width = Paint.Texture->Width;
            Material.height = Paint.Texture->Height;
            Material.channels = 4;
        }
        for (size_t Vertex = Part.FirstVertex; Vertex < Part.FirstVertex + Part.VertexCount; ++Vertex) {
            const float* const Look = Mesh.Looks.Row(Vertex);
            Normals.insert(Normals.end(), Look + FLooks::Normal, Look + FLooks::Normal + 3);
            Uvs.insert(Uvs.end(), Look + FLooks::Uv, Look + FLooks::Uv + 2);
            // Beside a texture, vertices' colours are mostly masks.
            for (size_t At = 0; At < 3; ++At) Colours.push_back(Paint.Texture ? 1.0f : Look[FLooks::Colour + At]);
        }
    }
    Struct.normals = Normals.data();
    Struct.uvs = Uvs.data();
    Struct.colours = Colours.data();
    Struct.morphs = Morphs.data();
    Struct.morph_count = Morphs.size();
    Struct.materials = Materials.data();
}

FMesh MeshOf(const SinewCopy& Copy, const FMesh& Source, std::vector<FSlot>& Slots) {
    const SinewMesh& Made = *Copy.mesh;
    FMesh Mesh;
    Mesh.bUnwelded = true;
    Mesh.Looks.UvCount = Source.Looks.UvCount;
    Mesh.Indices.assign(Made.indices, Made.indices + 3 * Made.triangle_count);
    Mesh.Influences = Made.influences;
    Mesh.WeightBones.assign(Made.weight_joints, Made.weight_joints + Made.vertex_count * Made.influences);
    Mesh.Weights.assign(Made.weights, Made.weights + Made.vertex_count * Made.influences);
    Mesh.Moved.resize(Made.vertex_count);
    for (size_t Index = 0; Index < Made.part_count; ++Index) {
        const SinewPart& Part = Made.parts[Index];
        const uint32_t Slot = SlotOf(Copy, Index, Source, Slots);
        Mesh.Parts.push_back(
            {Slots[Slot].Name, Part.first_vertex, Part.vertex_count, Part.first_triangle, Part.triangle_count, Slot});
        for (size_t Vertex = Part.first_vertex; Vertex < Part.first_vertex + Part.vertex_count; ++Vertex) {
            Mesh.Positions.push_back(FVec::Of(Made.positions + 3 * Vertex));
            AddLook(Copy, Vertex, Copy.parts[Index].new_material != 0, Source.Looks, Mesh.Looks);
        }
    }
    for (size_t Index = 0; Index < Copy.surface->morph_count; ++Index) {
        const SinewMorph& Given = Copy.surface->morphs[Index];
        FMorph& Morph = Mesh.NewMorphs.emplace_back();
        Morph.Name = Given.name;
        Morph.Vertices.assign(Given.vertices, Given.vertices + Given.count);
        for (size_t Row = 0; Row < Given.count; ++Row) Morph.Offsets.push_back(FVec::Of(Given.offsets + 3 * Row));
    }
    Weld(Mesh);
    return Mesh;
}

void Weld(FMesh& Mesh) {
    std::vector<std::string> Keys(Mesh.Positions.size());
    for (size_t Vertex = 0; Vertex < Keys.size(); ++Vertex) {
        Append(Keys[Vertex], &Mesh.Positions[Vertex]);
        Append(Keys[Vertex], Mesh.WeightBones.data() + Vertex * Mesh.Influences, Mesh.Influences);
        Append(Keys[Vertex], Mesh.Weights.data() + Vertex * Mesh.Influences, Mesh.Influences);
    }
    for (size_t Shape = 0; Shape < Mesh.NewMorphs.size(); ++Shape) {
        const FMorph& Morph = Mesh.NewMorphs[Shape];
        for (size_t Row = 0; Row < Morph.Vertices.size(); ++Row) {
            Append(Keys[Morph.Vertices[Row]], &Shape);
            Append(Keys[Morph.Vertices[Row]], &Morph.Offsets[Row]);
        }
    }
    std::unordered_map<std::string, uint32_t> IdOf;
    Mesh.Ids.clear();
    for (std::string& Key : Keys)
        Mesh.Ids.push_back(IdOf.try_emplace(std::move(Key), static_cast<uint32_t>(IdOf.size())).first->second);
}

FSource SourceOf(const FMesh& Mesh) {
    FSource Source;
    Source.Looks.UvCount = Mesh.Looks.UvCount;
    for (size_t Vertex = 0; Vertex < Mesh.Ids.size(); ++Vertex) {
        Source.Positions.resize(std::max<size_t>(Source.Positions.size(), Mesh.Ids[Vertex] + 1));
        Source.Positions[Mesh.Ids[Vertex]] = Mesh.Positions[Vertex];
    }
    for (const FMesh::FPart& Part : Mesh.Parts) {
        for (size_t At = 3 * Part.FirstTriangle; At < 3 * (Part.FirstTriangle + Part.TriangleCount); At += 3) {
            const uint32_t Corners[] = {Mesh.Indices[At], Mesh.Indices[At + 2], Mesh.Indices[At + 1]};
            const uint32_t A = Mesh.Ids[Corners[0]], B = Mesh.Ids[Corners[1]], C = Mesh.Ids[Corners[2]];
            // A description cannot hold an edge from a vertex to itself.
            if (A == B || B == C || C == A) continue;
            Source.Triangles.push_back({{A, B, C}, Part.Slot});
            for (const uint32_t Vertex : Corners)
                std::copy_n(Mesh.Looks.Row(Vertex), Mesh.Looks.Width(), Source.Looks.Add());
        }
    }
    return Source;
}

}
