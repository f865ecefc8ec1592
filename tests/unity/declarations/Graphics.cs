using System.Collections.Generic;
using Unity.Collections;
using UnityEngine.Rendering;

namespace UnityEngine.Rendering
{
    // Runtime/Export/Graphics/GraphicsEnums.cs
    public enum IndexFormat { UInt16, UInt32 }
    public enum ShadowCastingMode { On }
    public enum VertexAttribute { Color, TexCoord0 }
    public enum VertexAttributeFormat { UNorm8 }
    public enum GraphicsDeviceType { Null }

    // Runtime/Export/Shaders/ShaderProperties.cs
    public enum ShaderPropertyFlags { MainTexture, MainColor }

    // Runtime/Export/RenderPipeline/RenderPipelineAsset.cs
    public abstract class RenderPipelineAsset : ScriptableObject
    {
        public virtual Material defaultMaterial { get; }
        public virtual Shader defaultShader { get; }
    }

    // Runtime/Export/Graphics/GraphicsSettings.bindings.cs
    public sealed class GraphicsSettings : Object { public static RenderPipelineAsset currentRenderPipeline { get; } }
}

namespace UnityEngine
{
    // Runtime/Export/Graphics/GraphicsEnums.cs
    public enum MeshTopology { Triangles, Quads }
    public enum ColorSpace { Linear }
    public enum TextureFormat { RGB24, RGBA32 }
    public enum TextureWrapMode { Clamp }
    public enum RenderTextureFormat { ARGB32 }
    public enum RenderTextureReadWrite { sRGB }

    // Runtime/Export/Graphics/Texture.cs and Texture.bindings.cs
    public class Texture : Object
    {
        public int width { get; }
        public int height { get; }
        public int mipmapCount { get; }
        public bool isReadable { get; }
        public TextureWrapMode wrapMode { get; set; }
    }
    public sealed class Texture2D : Texture
    {
        public extern Texture2D(int width, int height, TextureFormat textureFormat, bool mipChain);
        public extern Color32[] GetPixels32(int miplevel);
        public extern void SetPixelData<T>(T[] data, int mipLevel, int sourceDataStartIndex = 0);
        public extern void ReadPixels(Rect source, int destX, int destY);
        public extern void Apply();
        public extern void Apply(bool updateMipmaps, bool makeNoLongerReadable);
    }
    public class RenderTexture : Texture
    {
        public static RenderTexture active { get; set; }
        public static extern RenderTexture GetTemporary(int width, int height, int depthBuffer, RenderTextureFormat format, RenderTextureReadWrite readWrite);
        public static extern void ReleaseTemporary(RenderTexture temp);
    }

    // Modules/ImageConversion/ScriptBindings/ImageConversion.bindings.cs
    public static class ImageConversion { public static extern bool LoadImage(this Texture2D tex, byte[] data); }

    // Runtime/Export/SystemInfo/SystemInfo.bindings.cs
    public sealed class SystemInfo { public static GraphicsDeviceType graphicsDeviceType { get; } }

    // Runtime/Export/Graphics/Graphics.bindings.cs and GraphicsManagers.bindings.cs
    public sealed class GL { public static bool sRGBWrite { get; set; } }
    public sealed class QualitySettings : Object { public static ColorSpace activeColorSpace { get; } }

    // Runtime/Export/Graphics/Mesh.cs and Mesh.bindings.cs
    public struct BoneWeight
    {
        public int boneIndex0 { get; set; }
        public float weight0 { get; set; }
    }
    public struct BoneWeight1
    {
        public int boneIndex { get; set; }
        public float weight { get; set; }
    }
    public sealed class Mesh : Object
    {
        public bool isReadable { get; }
        public int vertexCount { get; }
        public int blendShapeCount { get; }
        public int subMeshCount { get; set; }
        public IndexFormat indexFormat { get; set; }
        public Vector3[] vertices { get; set; }
        public Vector3[] normals { get; set; }
        public Vector4[] tangents { get; set; }
        public Color[] colors { get; set; }
        public Color32[] colors32 { get; set; }
        public BoneWeight[] boneWeights { get; set; }
        public Matrix4x4[] bindposes { get; set; }
        public extern bool HasVertexAttribute(VertexAttribute attr);
        public extern int GetVertexAttributeDimension(VertexAttribute attr);
        public extern VertexAttributeFormat GetVertexAttributeFormat(VertexAttribute attr);
        public extern void GetUVs(int channel, List<Vector4> uvs);
        public extern void SetUVs(int channel, List<Vector2> uvs);
        public extern void SetUVs(int channel, List<Vector3> uvs);
        public extern void SetUVs(int channel, List<Vector4> uvs);
        public extern MeshTopology GetTopology(int submesh);
        public extern int[] GetIndices(int submesh);
        public extern void SetIndices(int[] indices, MeshTopology topology, int submesh);
        public extern void RecalculateUVDistributionMetrics(float uvAreaThreshold = 1e-9f);
        public extern void SetBoneWeights(NativeArray<byte> bonesPerVertex, NativeArray<BoneWeight1> weights);
        public extern string GetBlendShapeName(int shapeIndex);
        public extern int GetBlendShapeFrameCount(int shapeIndex);
        public extern float GetBlendShapeFrameWeight(int shapeIndex, int frameIndex);
        public extern void GetBlendShapeFrameVertices(int shapeIndex, int frameIndex, Vector3[] deltaVertices, Vector3[] deltaNormals, Vector3[] deltaTangents);
        public extern void AddBlendShapeFrame(string shapeName, float frameWeight, Vector3[] deltaVertices, Vector3[] deltaNormals, Vector3[] deltaTangents);
    }

    // Runtime/Export/Graphics/GraphicsRenderers.bindings.cs
    public class Renderer : Component
    {
        public bool enabled { get; set; }
        public bool forceRenderingOff { get; set; }
        public bool receiveShadows { get; set; }
        public ShadowCastingMode shadowCastingMode { get; set; }
        public Material[] sharedMaterials { get; set; }
        public Bounds localBounds { get; set; }
    }
    public class MeshRenderer : Renderer { }
    public class SkinnedMeshRenderer : Renderer
    {
        public Mesh sharedMesh { get; set; }
        public Transform rootBone { get; set; }
        public Transform[] bones { get; set; }
        public extern float GetBlendShapeWeight(int index);
        public extern void SetBlendShapeWeight(int index, float value);
        public extern void BakeMesh(Mesh mesh);
    }

    // Runtime/Export/Graphics/GraphicsComponents.bindings.cs
    public sealed class MeshFilter : Component { public Mesh sharedMesh { get; set; } }

    // Runtime/Export/Graphics/LOD.bindings.cs
    public enum LODFadeMode { }
    public struct LOD
    {
        public float screenRelativeTransitionHeight, fadeTransitionWidth;
        public Renderer[] renderers;
        public extern LOD(float screenRelativeTransitionHeight, Renderer[] renderers);
    }
    public class LODGroup : Component
    {
        public LODFadeMode fadeMode { get; set; }
        public bool animateCrossFading { get; set; }
        public Vector3 localReferencePoint { get; set; }
        public float size { get; set; }
        public extern LOD[] GetLODs();
        public extern void SetLODs(LOD[] lods);
    }

    // Runtime/Export/Shaders/Shader.bindings.cs and Material.bindings.cs
    public sealed class Shader : Object
    {
        public static extern Shader Find(string name);
        public extern int GetPropertyCount();
        public extern ShaderPropertyFlags GetPropertyFlags(int propertyIndex);
    }
    public class Material : Object
    {
        public extern Material(Shader shader);
        public extern Material(Material source);
        public Shader shader { get; }
        public Color color { get; set; }
        public Texture mainTexture { get; set; }
        public Vector2 mainTextureOffset { get; }
        public Vector2 mainTextureScale { get; }
        public extern bool HasProperty(string name);
        public extern void SetFloat(string name, float value);
        public extern bool SetPass(int pass);
    }

    // Runtime/Export/Graphics/Graphics.cs
    public class Graphics
    {
        public static extern void DrawMeshNow(Mesh mesh, Matrix4x4 matrix);
        public static extern void Blit(Texture source, RenderTexture dest);
    }
}
