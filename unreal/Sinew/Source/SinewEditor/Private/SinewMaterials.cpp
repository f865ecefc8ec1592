#include "SinewMaterials.h"

#include <map>

#include "Engine/Texture2D.h"
#include "ImageCore.h"
#include "Materials/Material.h"
#include "Materials/MaterialExpressionConstant.h"
#include "Materials/MaterialExpressionConstant3Vector.h"
#include "Materials/MaterialExpressionTextureSample.h"
#include "Materials/MaterialInterface.h"
#include "SinewAction.h"
#include "SinewConvert.h"

namespace {

// The longest side at which a texture is read.
constexpr int32 SideToFind = 2048, SideToOpen = 4096;

// Between the engine's BGRA and the library's RGBA.
void SwapRedAndBlue(std::vector<uint8_t>& Pixels) {
    for (size_t At = 0; At < Pixels.size(); At += 4) std::swap(Pixels[At], Pixels[At + 2]);
}

// The largest colour texture that feeds Base Color. The others there are masks, details and placeholders.
UTexture2D* BaseTextureOf(UMaterialInterface& Material) {
    TArray<UTexture*> Textures;
    Material.GetTexturesInPropertyChain(MP_BaseColor, Textures, nullptr, nullptr);
    // The glTF importer's material may have no Base Color pin to follow.
    UTexture* Named = nullptr;
    if (Material.GetTextureParameterValue(FHashedMaterialParameterInfo(TEXT("BaseColorTexture")), Named))
        Textures.Add(Named);
    UTexture2D* Best = nullptr;
    for (UTexture* Texture : Textures) {
        UTexture2D* const Own = Cast<UTexture2D>(Texture);
        if (!Own || !Own->SRGB || !Own->Source.IsValid()) continue;
        if (Own->GetPathName().StartsWith(TEXT("/Engine/")) || Own->GetPathName().StartsWith(TEXT("/Interchange")))
            continue;
        if (!Best || Own->Source.GetSizeX() > Best->Source.GetSizeX()) Best = Own;
    }
    return Best;
}

// The editor keeps the picture that was imported, however the texture is compressed or streamed.
std::shared_ptr<const Sinew::FPicture> PictureOf(UTexture2D& Texture, int32 Longest) {
    FImage Whole, Image;
    if (!Texture.Source.GetMipImage(Whole, 0)) return nullptr;
    const int32 Shrink = (std::max(Whole.SizeX, Whole.SizeY) + Longest - 1) / Longest;
    FImageCore::ResizeImageAllocDest(Whole, Image, std::max(Whole.SizeX / Shrink, 1), std::max(Whole.SizeY / Shrink, 1),
                                     ERawImageFormat::BGRA8, EGammaSpace::sRGB);
    const auto Picture = std::make_shared<Sinew::FPicture>();
    Picture->Width = static_cast<uint32>(Image.SizeX);
    Picture->Height = static_cast<uint32>(Image.SizeY);
    Picture->Pixels.assign(Image.RawData.GetData(), Image.RawData.GetData() + Image.RawData.Num());
    SwapRedAndBlue(Picture->Pixels);
    return Picture;
}

// By the names that the engine's importers give it. Only glTF's multiplies a texture.
Sinew::FVec ColourOf(const UMaterialInterface& Material, bool bTextured) {
    for (const TCHAR* Name : {TEXT("BaseColorFactor"), TEXT("BaseColor"), TEXT("DiffuseColor")}) {
        FLinearColor Colour;
        if (Material.GetVectorParameterValue(FHashedMaterialParameterInfo(Name), Colour))
            return {Colour.R, Colour.G, Colour.B};
        if (bTextured) break;
    }
    return {1, 1, 1};
}

UTexture2D* MakeTexture(FSinewAction& Action, const FString& Suffix, Sinew::FPicture Picture) {
    UTexture2D* const Texture = Action.NewAsset<UTexture2D>(TEXT("T_"), Suffix);
    SwapRedAndBlue(Picture.Pixels);
    Texture->Source.Init(static_cast<int32>(Picture.Width), static_cast<int32>(Picture.Height), 1, 1, TSF_BGRA8,
                         Picture.Pixels.data());
    Texture->SRGB = true;
    Texture->AddressX = TA_Clamp;
    Texture->AddressY = TA_Clamp;
    Texture->PostEditChange();
    return Texture;
}

template <typename T> T* Feed(UMaterial& Material, FExpressionInput& Input, int32 Row) {
    T* const Node = NewObject<T>(&Material, NAME_None, RF_Transactional);
    Node->Material = &Material;
    Node->MaterialExpressionEditorX = -400;
    Node->MaterialExpressionEditorY = 300 * Row;
    Material.GetExpressionCollection().AddExpression(Node);
    Input.Connect(0, Node);
    return Node;
}

UMaterial* MakeMaterial(FSinewAction& Action, const Sinew::FSlot& Slot) {
    const FString Suffix = TEXT("_") + Sinew::ToString(Slot.Name);
    const Sinew::FPaint& Paint = Slot.Paint;
    UMaterial* const Material = Action.NewAsset<UMaterial>(TEXT("M_"), Suffix);
    UMaterialEditorOnlyData& Pins = *Material->GetEditorOnlyData();
    if (Paint.Texture) {
        Feed<UMaterialExpressionTextureSample>(*Material, Pins.BaseColor, 0)->Texture =
            MakeTexture(Action, Suffix, *Paint.Texture);
    } else {
        Feed<UMaterialExpressionConstant3Vector>(*Material, Pins.BaseColor, 0)->Constant =
            FLinearColor(Paint.Colour.X, Paint.Colour.Y, Paint.Colour.Z);
    }
    Feed<UMaterialExpressionConstant>(*Material, Pins.Roughness, 1)->R = Paint.Roughness;
    Material->PostEditChange();
    return Material;
}

}

std::vector<Sinew::FSlot> SinewMaterials::Read(const TArray<FSkeletalMaterial>& Materials, bool bToOpen) {
    std::vector<Sinew::FSlot> Slots;
    std::map<UTexture2D*, std::shared_ptr<const Sinew::FPicture>> Pictures;
    for (const FSkeletalMaterial& Material : Materials) {
        Sinew::FSlot& Slot = Slots.emplace_back();
        Slot.Name = Sinew::ToUtf8(Material.MaterialSlotName.ToString());
        if (!Material.MaterialInterface) continue;
        if (UTexture2D* const Texture = BaseTextureOf(*Material.MaterialInterface)) {
            if (!Pictures.count(Texture)) Pictures[Texture] = PictureOf(*Texture, bToOpen ? SideToOpen : SideToFind);
            Slot.Paint.Texture = Pictures[Texture];
        }
        Slot.Paint.Colour = ColourOf(*Material.MaterialInterface, Slot.Paint.Texture != nullptr);
    }
    return Slots;
}

void SinewMaterials::Add(FSinewAction& Action, const std::vector<Sinew::FSlot>& Slots,
                         TArray<FSkeletalMaterial>& Materials) {
    for (size_t Index = static_cast<size_t>(Materials.Num()); Index < Slots.size(); ++Index) {
        const Sinew::FSlot& Slot = Slots[Index];
        FSkeletalMaterial Material;
        Material.MaterialInterface =
            Slot.bNew ? MakeMaterial(Action, Slot) : Materials[Slot.Body].MaterialInterface.Get();
        Material.MaterialSlotName = Material.ImportedMaterialSlotName = Sinew::ToName(Slot.Name);
        Materials.Add(Material);
    }
}
