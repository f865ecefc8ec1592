//// ImageCore.h
// API Runtime/ImageCore/FImageCore__ResizeImageAllocDest. The members: Others.
namespace ERawImageFormat {
enum Type { BGRA8 };
}
enum class EGammaSpace { sRGB };
struct FImageView {};
struct FImage {
    int32 SizeX, SizeY;
    TArray<uint8> RawData;
    operator FImageView() const;
};
namespace FImageCore {
void ResizeImageAllocDest(const FImageView&, FImage&, int32, int32, ERawImageFormat::Type, EGammaSpace);
}

//// Engine/Texture2D.h
#include "UObject/Object.h"
// Others
struct FImage;
enum ETextureSourceFormat { TSF_BGRA8 };
enum TextureAddress { TA_Clamp };
struct FTextureSource {
    bool IsValid() const;
    int64 GetSizeX() const;
    bool GetMipImage(FImage&, int32 Mip);
    void Init(int32 Width, int32 Height, int32 Slices, int32 Mips, ETextureSourceFormat, const uint8*);
};
class UTexture : public UObject {
public:
    FTextureSource Source;
    uint8 SRGB : 1;
};
class UTexture2D : public UTexture {
public:
    TextureAddress AddressX, AddressY;
};

//// Materials/MaterialInterface.h
#include "UObject/Object.h"
// Monolith MonolithMaterialActions.cpp and MonolithNiagaraActions.cpp
enum EMaterialUsage { MATUSAGE_SkeletalMesh, MATUSAGE_MorphTargets };
// Others
enum EMaterialProperty { MP_BaseColor };
struct FHashedMaterialParameterInfo {
    FHashedMaterialParameterInfo(const TCHAR*);
};
class UMaterial;
class UTexture;
class UMaterialInterface : public UObject {
public:
    UMaterial* GetMaterial();
    // API Runtime/Engine/UMaterialInterface/CheckMaterialUsage
    bool CheckMaterialUsage(EMaterialUsage);
    // Others
    bool GetTexturesInPropertyChain(EMaterialProperty, TArray<UTexture*>&, TArray<FName>*, struct FStaticParameterSet*);
    bool GetTextureParameterValue(const FHashedMaterialParameterInfo&, UTexture*&) const;
    bool GetVectorParameterValue(const FHashedMaterialParameterInfo&, FLinearColor&) const;
};

//// Materials/Material.h
#include "Materials/MaterialInterface.h"
// Others
class UMaterialExpression;
struct FExpressionInput {
    void Connect(int32 Output, UMaterialExpression*);
};
struct FMaterialExpressionCollection {
    void AddExpression(UMaterialExpression*);
};
struct UMaterialEditorOnlyData {
    FExpressionInput BaseColor, Roughness;
};
class UMaterial : public UMaterialInterface {
public:
    UMaterialEditorOnlyData* GetEditorOnlyData();
    FMaterialExpressionCollection& GetExpressionCollection();
    // API Runtime/Engine/Materials/UMaterial/GetUsageByFlag, 5.5
    bool GetUsageByFlag(EMaterialUsage) const;
};

//// Materials/MaterialExpression.h
#include "UObject/Object.h"
// This and the next three: Others.
class UMaterial;
class UMaterialExpression : public UObject {
public:
    TObjectPtr<UMaterial> Material;
    int32 MaterialExpressionEditorX, MaterialExpressionEditorY;
};

//// Materials/MaterialExpressionConstant.h
#include "Materials/MaterialExpression.h"
class UMaterialExpressionConstant : public UMaterialExpression {
public:
    float R;
};

//// Materials/MaterialExpressionConstant3Vector.h
#include "Materials/MaterialExpression.h"
class UMaterialExpressionConstant3Vector : public UMaterialExpression {
public:
    FLinearColor Constant;
};

//// Materials/MaterialExpressionTextureSample.h
#include "Materials/MaterialExpression.h"
class UTexture;
class UMaterialExpressionTextureSample : public UMaterialExpression {
public:
    TObjectPtr<UTexture> Texture;
};
