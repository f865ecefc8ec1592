using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Sinew.Core;
using UnityEngine;
using UnityEngine.Rendering;
using N = System.Numerics;
using Object = UnityEngine.Object;

namespace Sinew
{
    /// <summary>Reads materials' base colours, and makes materials of Sinew's own. Use it on the main thread.</summary>
    sealed class Paints
    {
        readonly Dictionary<Texture, Picture> pictures = new();
        readonly int longest;
        readonly Func<Texture, Texture2D> original;

        /// <summary>The textures that could not be read.</summary>
        public IEnumerable<Texture> Unread => pictures.Where(own => own.Value == null).Select(own => own.Key);

        /// <param name="longest">A texture with a longer side is read at a smaller size.</param>
        /// <param name="original">Gives a readable copy of a texture, which is then destroyed, or null.</param>
        public Paints(int longest, Func<Texture, Texture2D> original) => (this.longest, this.original) = (longest, original);

        /// <summary>Unity logs an error if it is asked for a main texture or colour that the shader lacks.</summary>
        static bool HasMain(Material material, ShaderPropertyFlags flag, string usual) => material != null && material.shader != null &&
            (material.HasProperty(usual) || Enumerable.Range(0, material.shader.GetPropertyCount()).Any(index => material.shader.GetPropertyFlags(index).HasFlag(flag)));

        public static Texture TextureOf(Material material) => HasMain(material, ShaderPropertyFlags.MainTexture, "_MainTex") ? material.mainTexture : null;

        public Paint Read(Material material)
        {
            var (paint, texture) = (new Paint(), TextureOf(material));
            var colour = HasMain(material, ShaderPropertyFlags.MainColor, "_Color") ? material.color.linear : Color.white;
            paint.Colour = new N.Vector3(colour.r, colour.g, colour.b);
            if (texture == null) return paint;
            if (!pictures.TryGetValue(texture, out paint.Texture)) paint.Texture = pictures[texture] = Read(texture);
            var (tiling, offset) = (material.mainTextureScale, material.mainTextureOffset);
            (paint.Tiling, paint.Offset) = (new N.Vector2(tiling.x, tiling.y), new N.Vector2(offset.x, offset.y));
            return paint;
        }

        Picture Read(Texture texture)
        {
            var copy = original?.Invoke(texture);
            if (copy == null && SystemInfo.graphicsDeviceType != GraphicsDeviceType.Null) copy = Drawn(texture);
            try
            {
                var readable = copy != null ? copy : texture as Texture2D;
                if (readable == null || !readable.isReadable) return null;
                int mip = Math.Min(Halvings(readable), readable.mipmapCount - 1);
                return new Picture(Math.Max(1, readable.width >> mip), Math.Max(1, readable.height >> mip), MemoryMarshal.AsBytes(readable.GetPixels32(mip).AsSpan()));
            }
            catch (ArgumentException)
            {
                // With no GPU, a format such as Crunch cannot be unpacked.
                return null;
            }
            finally
            {
                if (copy != null) Object.DestroyImmediate(copy);
            }
        }

        int Halvings(Texture texture)
        {
            int count = 0;
            while (Math.Max(texture.width, texture.height) >> count > longest) count++;
            return count;
        }

        /// <summary>The GPU reads any format, and needs no copy on the CPU.</summary>
        Texture2D Drawn(Texture texture)
        {
            int width = Math.Max(1, texture.width >> Halvings(texture)), height = Math.Max(1, texture.height >> Halvings(texture));
            var (before, target) = (RenderTexture.active, RenderTexture.GetTemporary(width, height, 0, RenderTextureFormat.ARGB32, RenderTextureReadWrite.sRGB));
            bool encoded = GL.sRGBWrite;
            try
            {
                // The editor's GUI leaves this off.
                GL.sRGBWrite = QualitySettings.activeColorSpace == ColorSpace.Linear;
                Graphics.Blit(texture, target);
                RenderTexture.active = target;
                var copy = new Texture2D(width, height, TextureFormat.RGBA32, false);
                copy.ReadPixels(new Rect(0, 0, width, height), 0, 0);
                return copy;
            }
            finally
            {
                (RenderTexture.active, GL.sRGBWrite) = (before, encoded);
                RenderTexture.ReleaseTemporary(target);
            }
        }

        public static Texture2D MakeTexture(Picture picture)
        {
            var texture = new Texture2D(picture.Width, picture.Height, TextureFormat.RGB24, true) { wrapMode = TextureWrapMode.Clamp };
            texture.SetPixelData(picture.Pixels, 0);
            texture.Apply();
            return texture;
        }

        /// <summary>A lit material of the render pipeline in use.</summary>
        /// <param name="beside">Its shader serves in a player that was built without the pipeline's default one.</param>
        public static Material MakeMaterial(Paint paint, Texture2D texture, Material beside)
        {
            var pipeline = GraphicsSettings.currentRenderPipeline;
            var (usual, shader) = pipeline != null ? (pipeline.defaultMaterial, pipeline.defaultShader) : (null, Shader.Find("Standard"));
            if (shader == null && beside != null) shader = beside.shader;
            if (usual == null && shader == null)
                throw new SinewException(Native.SinewStatus.Unsupported, "There is no shader for the mouth and the eyes. Add the default one to Always Included Shaders.");
            var material = usual != null ? new Material(usual) : new Material(shader);
            if (HasMain(material, ShaderPropertyFlags.MainColor, "_Color")) material.color = new Color(paint.Colour.X, paint.Colour.Y, paint.Colour.Z).gamma;
            if (HasMain(material, ShaderPropertyFlags.MainTexture, "_MainTex")) material.mainTexture = texture;
            foreach (var (name, value) in new[] { ("_Smoothness", 1 - paint.Roughness), ("_Glossiness", 1 - paint.Roughness), ("roughnessFactor", paint.Roughness), ("_Metallic", 0), ("metallicFactor", 0) })
                if (material.HasProperty(name)) material.SetFloat(name, value);
            return material;
        }
    }
}
