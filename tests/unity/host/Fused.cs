using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Numerics;
using System.Text;
using Sinew.Core;
using static Sinew.Host.Program;

namespace Sinew.Host
{
    /// <summary>The sample as an image-to-3D generator would give it: one textured lump with a painted face.</summary>
    static class Fused
    {
        static string path;

        public static string Path => path ??= Fuse();

        static string Fuse()
        {
            string tools = System.IO.Path.Combine(System.IO.Path.GetDirectoryName(Cli), "sinew-tools"), folder = System.IO.Path.Combine(Scratch, "fused");
            using var process = Process.Start(new ProcessStartInfo(tools, $"generated fuse \"{Scene.SamplePath}\" -o \"{folder}\" --triangles 30000 --texels 1024")
            { UseShellExecute = false, RedirectStandardOutput = true });
            process.StandardOutput.ReadToEnd();
            process.WaitForExit();
            Check(process.ExitCode == 0, "the sample could not be fused");
            return System.IO.Path.Combine(folder, "character.glb");
        }

        /// <summary>As Unity has it, with v and the texture's rows counted from the bottom.</summary>
        public static Piece Load()
        {
            var glb = new Glb(Path);
            var piece = glb.ToUnity().Single();
            var uvs = glb.Attribute<Vector2>(Json.Get(Json.List(glb.Mesh(glb.MeshNodes.Single()), "primitives")[0], "attributes"), "TEXCOORD_0");
            piece.Uvs = new Dictionary<int, Vector4[]> { [0] = Array.ConvertAll(uvs, uv => new Vector4(uv.X, 1 - uv.Y, 0, 0)) };
            piece.Submeshes[0].Paint = new Paint { Texture = Decode(glb.View(Glb.Number(glb.Entry("images", 0), "bufferView"))) };
            return piece;
        }

        /// <summary>A PNG of 8-bit RGB that is not interlaced.</summary>
        static Picture Decode(byte[] png)
        {
            int Word(int at) => png[at] << 24 | png[at + 1] << 16 | png[at + 2] << 8 | png[at + 3];
            var (width, height, packed, lines) = (Word(16), Word(20), new MemoryStream(), new MemoryStream());
            Check(png[24] == 8 && png[25] == 2 && png[28] == 0, "the texture is another kind of PNG");
            for (int at = 8; at + 12 <= png.Length; at += 12 + Word(at))
                if (Encoding.ASCII.GetString(png, at + 4, 4) == "IDAT") packed.Write(png, at + 8, Word(at));
            packed.Position = 2;
            new DeflateStream(packed, CompressionMode.Decompress).CopyTo(lines);
            var (filtered, rgba) = (lines.ToArray(), new byte[4 * width * height]);
            int Place(int row, int at) => 4 * ((height - 1 - row) * width + at / 3) + at % 3;
            int Known(int row, int at) => row < 0 || at < 0 ? 0 : rgba[Place(row, at)];
            for (int row = 0, start = 0; row < height; row++, start += 3 * width + 1)
                for (int at = 0; at < 3 * width; at++)
                {
                    int left = Known(row, at - 3), up = Known(row - 1, at), corner = Known(row - 1, at - 3);
                    int toLeft = Math.Abs(up - corner), toUp = Math.Abs(left - corner), toCorner = Math.Abs(left + up - 2 * corner);
                    int paeth = toLeft <= toUp && toLeft <= toCorner ? left : toUp <= toCorner ? up : corner;
                    rgba[Place(row, at)] = (byte)(filtered[start + 1 + at] + filtered[start] switch { 0 => 0, 1 => left, 2 => up, 3 => (left + up) / 2, _ => paeth });
                }
            return new Picture(width, height, rgba);
        }
    }
}
