//// HAL/Platform.h
// The names in this header and the next are used throughout Kawaii, ALS, Cesium and VRM4U.
#include <cstddef>
#include <initializer_list>
using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned int;
using TCHAR = char16_t;
#define TEXT_PASTE(Text) u##Text
#define TEXT(Text) TEXT_PASTE(Text)
#define PLATFORM_WINDOWS 0
#define PLATFORM_LINUX 1
#define WITH_EDITORONLY_DATA WITH_EDITOR
// The engine has these macros, so the portable code cannot use their names.
#define PI (3.1415926535897932f)
#define check(Condition) static_cast<void>(!(Condition))

//// CoreMinimal.h
#include "HAL/Platform.h"
enum { INDEX_NONE = -1 };
enum EName { NAME_None };
bool IsInGameThread();
char* TCHAR_TO_UTF8(const TCHAR*);
TCHAR* UTF8_TO_TCHAR(const char*);

template <typename T> class TArray {
public:
    TArray();
    TArray(std::initializer_list<T>);
    TArray(const T*, int32);
    int32 Num() const;
    bool IsEmpty() const;
    bool IsValidIndex(int32) const;
    T* GetData();
    const T* GetData() const;
    T& operator[](int32);
    const T& operator[](int32) const;
    T* begin();
    T* end();
    const T* begin() const;
    const T* end() const;
    int32 Add(const T&);
    int32 AddUnique(const T&);
    T& AddDefaulted_GetRef();
    void SetNum(int32);
    void Reset();
    template <typename U> bool Contains(const U& Item) const { return *begin() == Item; }
    template <typename F> bool ContainsByPredicate(F Test) const { return Test(*begin()); }
    template <typename F> int32 IndexOfByPredicate(F Test) const { return Test(*begin()); }
    template <typename F> void Sort(F Less) { Less(*begin(), *begin()); }
    template <typename F> int32 RemoveAll(F Test) { return Test(*begin()); }
};
template <typename T> struct TArrayView {
    TArrayView(TArray<T>&);
};
template <typename T> struct TArrayView<const T> {
    TArrayView();
    TArrayView(const TArray<T>&);
};
template <typename T> using TConstArrayView = TArrayView<const T>;
template <typename K, typename V> struct TMap {
    V& Add(const K&, const V&);
    V* Find(const K&);
};
template <typename T> struct TSharedRef {
    template <typename U> TSharedRef(const TSharedRef<U>& Other) { [[maybe_unused]] T* Base = Other.operator->(); }
    T* operator->() const;
};
template <typename T> struct TSharedPtr {
    T* operator->() const;
};

class FString {
public:
    FString();
    FString(const TCHAR*);
    const TCHAR* operator*() const;
    bool IsEmpty() const;
    // Houdini HoudiniMeshTranslator.cpp, Cesium CesiumGeoreference.cpp
    bool RemoveFromStart(const TCHAR*);
    // Monolith MonolithMeshQualityActions.cpp, with UObject's GetPathName
    bool StartsWith(const TCHAR*) const;
    friend FString operator+(const FString&, const FString&);
    friend FString operator/(const FString&, const FString&);
};
class FName {
public:
    FName();
    FName(EName);
    FName(const char*);
    FName(const TCHAR*);
    bool operator==(const FName&) const;
    bool IsNone() const;
    FString ToString() const;
    // Houdini HoudiniEngineBakeUtils.cpp, VRM4U VrmConvertIKRig.cpp
    int32 GetNumber() const;
    void SetNumber(int32);
};
struct FText {
    static FText FromString(const FString&);
};
FText Localised(const char*, const char*, const char*);
#define LOCTEXT(Key, Text) Localised(LOCTEXT_NAMESPACE, Key, Text)

// Kawaii KawaiiPhysics.h, ALS AlsLog.h
#define DECLARE_LOG_CATEGORY_EXTERN(Name, Default, Most) extern int Name
#define DEFINE_LOG_CATEGORY(Name) int Name
enum class ELogVerbosity { Error, Warning };
template <typename... A> void Logf(int, ELogVerbosity, const TCHAR*, const A*...);
#define UE_LOG(Category, Level, ...) Logf(Category, ELogVerbosity::Level, __VA_ARGS__)

// Precision changes only explicitly, as in glTFRuntime glTFRuntimeParserSkeletalMeshes.cpp.
template <typename T> struct TVector {
    T X, Y, Z;
    TVector();
    TVector(T, T, T);
    template <typename U> explicit TVector(const TVector<U>&);
    bool IsNearlyZero() const;
    bool Equals(const TVector&) const;
};
// Others
struct FRotator {
    FRotator();
    FRotator(double Pitch, double Yaw, double Roll);
    TVector<double> RotateVector(const TVector<double>&) const;
};
template <typename T> struct TQuat {
    T X, Y, Z, W;
    static const TQuat Identity;
    TQuat(T, T, T, T);
    template <typename U> explicit TQuat(const TQuat<U>&);
    TQuat GetNormalized() const;
    FRotator Rotator() const;
};
using FVector = TVector<double>;
using FVector3f = TVector<float>;
using FQuat = TQuat<double>;
using FQuat4f = TQuat<float>;
// Others
struct FVector2f {
    float X, Y;
    FVector2f(float, float);
};
struct FVector4f {
    float X, Y, Z, W;
    FVector4f(float, float, float, float);
};
struct FLinearColor {
    float R, G, B;
    FLinearColor();
    FLinearColor(float, float, float);
};
struct FTransform {
    FTransform(const FQuat&, const FVector&, const FVector&);
    FTransform operator*(const FTransform&) const;
    FVector GetLocation() const;
    FQuat GetRotation() const;
    FVector GetScale3D() const;
};
// Mochi
struct FBoxSphereBounds {
    FBoxSphereBounds(const FVector*, uint32);
};

// Daz DazToUnreal.cpp, MCP McpAutomationBridgeModule.cpp, Mochi
template <typename... A> struct TDelegate {
    template <typename F> static TDelegate CreateLambda(F Function) { return Function(Any<A>()...), TDelegate(); }
    template <typename F> void BindLambda(F Function) { Function(Any<A>()...); }
    template <typename T> static TDelegate CreateRaw(T*, void (T::*)(A...));
    template <typename T> static T Any();
};
struct FSimpleMulticastDelegate {
    using FDelegate = TDelegate<>;
};

// The header tool's macros. What they are given is not checked.
#define UCLASS(...)
#define USTRUCT(...)
#define UENUM(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
#define UPARAM(...)
#define GENERATED_BODY()
class UObject;
template <typename T> struct TObjectPtr {
    TObjectPtr();
    TObjectPtr(T*);
    operator T*() const;
    T* operator->() const;
    T& operator*() const;
    T* Get() const;
};
template <typename T> struct TWeakObjectPtr {
    TWeakObjectPtr& operator=(T*);
    T* Get() const;
    bool IsValid() const;
};

//// Misc/EngineVersionComparison.h
// Mochi, VRM4U
#define UE_VERSION_OLDER_THAN(Major, Minor, Patch) (ENGINE_MINOR_VERSION < Minor)

//// HAL/PlatformProcess.h
// VRM4U VRM4ULoaderModule.cpp, Houdini HoudiniApi.cpp
struct FPlatformProcess {
    static void* GetDllHandle(const TCHAR*);
    static void* GetDllExport(void*, const TCHAR*);
};

//// Interfaces/IPluginManager.h
// Cesium CesiumRuntime.cpp
struct IPlugin {
    FString GetBaseDir() const;
};
struct IPluginManager {
    static IPluginManager& Get();
    TSharedPtr<IPlugin> FindPlugin(const TCHAR*);
};

//// Misc/Paths.h
// Cesium CesiumSourceControl.cpp, VRM4U LoaderBPFunctionLibrary.cpp, Houdini HoudiniEditorTestUtils.cpp
struct FPaths {
    static FString ConvertRelativePathToFull(const FString&);
    static FString GetBaseFilename(const FString&);
    static FString AutomationTransientDir();
};

//// Misc/FileHelper.h
// Cesium UnrealAssetAccessor.cpp, Kawaii SKawaiiPhysicsNodeAuditWindow.cpp
struct FFileHelper {
    static bool LoadFileToArray(TArray<uint8>&, const TCHAR*);
    static bool SaveStringToFile(const FString&, const TCHAR*);
};

//// Misc/PackageName.h
// Mochi
struct FPackageName {
    static FString GetLongPackagePath(const FString&);
};

//// Modules/ModuleManager.h
// ALS AlsEditorModule.cpp, Kawaii AnimGraphNode_KawaiiPhysics.cpp
struct IModuleInterface {
    virtual ~IModuleInterface();
    virtual void StartupModule();
    virtual void ShutdownModule();
};
struct FDefaultModuleImpl : IModuleInterface {};
struct FModuleManager {
    template <typename T> static T& LoadModuleChecked(FName);
};
#define IMPLEMENT_MODULE(Class, Name) IModuleInterface* Initialize##Name() { return new Class(); }

//// Misc/ScopedSlowTask.h
// Kawaii KawaiiPhysicsEditorLibrary.cpp, Houdini HoudiniEngineCommands.cpp
struct FScopedSlowTask {
    FScopedSlowTask(float, const FText&);
    void MakeDialog(bool bShowCancelButton);
    void EnterProgressFrame(float, const FText&);
    bool ShouldCancel() const;
};

//// Logging/MessageLog.h
// API Runtime/Core/FMessageLog, and its Error and Warning in 5.4. Open: ALS AlsSkeletonUtility.cpp.
namespace EMessageSeverity {
enum Type { Warning };
}
struct FMessageLog {
    FMessageLog(const FName&);
    void Error(const FText&);
    void Warning(const FText&);
    void Open(EMessageSeverity::Type);
};

//// Misc/AutomationTest.h
// Kawaii KawaiiPhysicsGoldenTest.cpp, Houdini HoudiniCoreTests.cpp
#define WITH_DEV_AUTOMATION_TESTS 1
enum class EAutomationTestFlags { EditorContext, ProductFilter };
EAutomationTestFlags operator|(EAutomationTestFlags, EAutomationTestFlags);
struct FAutomationTestBase {
    bool TestTrue(const TCHAR*, bool);
    void AddError(const FString&);
};
#define IMPLEMENT_SIMPLE_AUTOMATION_TEST(Class, Name, Flags) \
    struct Class : FAutomationTestBase { \
        const TCHAR* PrettyName = TEXT(Name); \
        EAutomationTestFlags TestFlags = Flags; \
        bool RunTest(const FString&); \
    };

//// UObject/Object.h
// Mochi, Kawaii KawaiiPhysicsBoneConstraintsDataAsset.cpp, Cesium CesiumLifetime.cpp and CesiumActors.cpp
enum EObjectFlags { RF_Public, RF_Standalone, RF_Transactional };
EObjectFlags operator|(EObjectFlags, EObjectFlags);
class UClass;
class UPackage;
struct FPropertyChangedEvent;
class UObject {
public:
    using Super = UObject;
    static UClass* StaticClass();
    virtual ~UObject();
    FString GetName() const;
    FString GetPathName() const;
    FName GetFName() const;
    UPackage* GetPackage() const;
    bool MarkPackageDirty() const;
    void ClearFlags(EObjectFlags);
    void MarkAsGarbage();
#if WITH_EDITOR
    bool Modify();
    void PostEditChange();
    virtual void PostEditChangeProperty(FPropertyChangedEvent&);
#endif
};
template <typename T> T* NewObject(UObject* = nullptr, FName = NAME_None, EObjectFlags = {}) { return new T; }
template <typename T> T* Cast(UObject* Object) { return static_cast<T*>(Object); }
template <typename T> const T* GetDefault();

//// UObject/Package.h
#include "UObject/Object.h"
// Mochi, Kawaii KawaiiPhysicsEditorScriptingTest.cpp
class UPackage : public UObject {
public:
    void SetDirtyFlag(bool);
};
UPackage* CreatePackage(const TCHAR*);

//// UObject/StrongObjectPtr.h
// Kawaii KawaiiPhysicsEditorLibrary.h
template <typename T> struct TStrongObjectPtr {
    TStrongObjectPtr();
    explicit TStrongObjectPtr(T*);
    ~TStrongObjectPtr();
    explicit operator bool() const;
    T* Get() const;
    T* operator->() const;
    T& operator*() const;
};

//// UObject/SoftObjectPath.h
// API Runtime/CoreUObject/FFilePath, 5.5 and current
struct FFilePath {
    FString FilePath;
};
// API Runtime/CoreUObject/FDirectoryPath
struct FDirectoryPath {
    FString Path;
};

//// UObject/SoftObjectPtr.h
// Cesium CesiumGlobeAnchorComponent.h and .cpp
template <typename T> struct TSoftObjectPtr {
    TSoftObjectPtr& operator=(T*);
    T* Get() const;
};

//// Engine/EngineTypes.h
// Kawaii AnimNode_KawaiiPhysics.cpp
enum class ETeleportType : uint8 { None, TeleportPhysics, ResetPhysics };

//// Engine/DataAsset.h
#include "UObject/Object.h"
// ALS AlsCameraSettings.h
class UDataAsset : public UObject {};

//// Engine/AssetUserData.h
#include "UObject/Object.h"
// Cesium CesiumMaterialUserData.h
class UAssetUserData : public UObject {};

//// Kismet/BlueprintFunctionLibrary.h
#include "UObject/Object.h"
// Kawaii KawaiiPhysicsLibrary.h
class UBlueprintFunctionLibrary : public UObject {};
