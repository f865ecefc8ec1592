using System;
using System.Numerics;

namespace Sinew.Core
{
    /// <summary>A texture as sRGB bytes. Its first row is the one at v = 0, which in Unity is the lowest.</summary>
    public sealed class Picture
    {
        public const int Channels = 3;
        public readonly int Width, Height;

        /// <summary>Red, green and blue of each pixel.</summary>
        public readonly byte[] Pixels;

        /// <param name="rgba">Four bytes for each pixel, of which the last is ignored.</param>
        public Picture(int width, int height, Span<byte> rgba)
        {
            if (width <= 0 || height <= 0 || rgba.Length != 4L * width * height)
                throw new ArgumentException($"{rgba.Length} bytes are not a picture of {width} by {height} pixels.");
            (Width, Height, Pixels) = (width, height, new byte[Channels * width * height]);
            for (int at = 0; at < Pixels.Length; at++) Pixels[at] = rgba[at / Channels * 4 + at % Channels];
        }
    }

    /// <summary>A material's base colour: one of the model's, in which a painted face is found, or one that Sinew made.</summary>
    public sealed class Paint
    {
        /// <summary>Linear. It multiplies the texture or, if there is none, the vertices' colours.</summary>
        public Vector3 Colour = Vector3.One;

        public Picture Texture;
        public Vector2 Tiling = Vector2.One, Offset;

        /// <summary>From 0 to 1. Only Sinew's own have one.</summary>
        public float Roughness;
    }
}
