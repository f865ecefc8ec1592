using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Sinew.Core
{
    /// <summary>One renderer's mesh. Its arrays are shared between copies, and never changed.</summary>
    public sealed class Piece
    {
        public string Name = "";

        /// <summary>Its level of detail, from 0.</summary>
        public int Lod;

        /// <summary>In a <see cref="Rig"/>, the index of the model's piece that it was made from.</summary>
        public int Source;

        public bool WasSkinned;

        /// <summary>From its own space to the model's. The bytes are those of Unity's matrix.</summary>
        public Matrix4x4 ToModel = Matrix4x4.Identity;

        public Vector3[] Positions = Array.Empty<Vector3>(), Normals = Array.Empty<Vector3>();
        public Vector4[] Tangents = Array.Empty<Vector4>();
        public Vector4[] Colours = Array.Empty<Vector4>();

        /// <summary>Those channels that it has.</summary>
        public IReadOnlyDictionary<int, Vector4[]> Uvs = new Dictionary<int, Vector4[]>();

        public Submesh[] Submeshes = Array.Empty<Submesh>();
        public List<Blendshape> Shapes = new();

        /// <summary>For each vertex, how many of <see cref="Weights"/> are its own, as Mesh.SetBoneWeights takes them.</summary>
        public byte[] WeightCounts = Array.Empty<byte>();

        public Influence[] Weights = Array.Empty<Influence>();

        /// <summary>Packs the library's weights, given each vertex's row of them: heaviest first, and with no empty slots.</summary>
        internal void SetWeights(IReadOnlyList<int> rows, int influences, Span<ushort> joints, Span<float> weights)
        {
            var packed = new List<Influence>();
            WeightCounts = new byte[rows.Count];
            for (int vertex = 0; vertex < rows.Count; vertex++)
                for (int slot = rows[vertex] * influences; slot < (rows[vertex] + 1) * influences && weights[slot] > 0; slot++)
                {
                    packed.Add(new Influence { Bone = joints[slot], Weight = weights[slot] });
                    WeightCounts[vertex]++;
                }
            Weights = packed.ToArray();
        }

        /// <summary>A copy with a matrix applied. Under a mirror, faces still point outwards and normal maps still fit.</summary>
        public Piece Moved(Matrix4x4 matrix)
        {
            var moved = (Piece)MemberwiseClone();
            moved.ToModel = Matrix4x4.Identity;
            moved.Shapes = new List<Blendshape>(Shapes);
            if (matrix.IsIdentity) return moved;

            // Cofactors, unlike an inverse, exist for a node that is scaled flat.
            float scale = new[] { Vector3.UnitX, Vector3.UnitY, Vector3.UnitZ }.Max(axis => Along(axis).Length());
            Vector3 x = Along(Vector3.UnitX) / scale, y = Along(Vector3.UnitY) / scale, z = Along(Vector3.UnitZ) / scale;
            float sign = Vector3.Dot(x, Vector3.Cross(y, z)) < 0 ? -1 : 1;
            Vector3 Along(Vector3 v) => Vector3.TransformNormal(v, matrix);
            Vector3 Across(Vector3 n) => sign * (n.X * Vector3.Cross(y, z) + n.Y * Vector3.Cross(z, x) + n.Z * Vector3.Cross(x, y));
            static Vector3 Over(Vector3 v, Vector3 unit) => unit.Length() > 0 ? v / unit.Length() : Vector3.Zero;
            static Vector3 Xyz(Vector4 v) => new(v.X, v.Y, v.Z);

            moved.Positions = Array.ConvertAll(Positions, position => Place(position, matrix));
            moved.Normals = Array.ConvertAll(Normals, normal => Over(Across(normal), Across(normal)));
            moved.Tangents = Array.ConvertAll(Tangents, t => new Vector4(Over(Along(Xyz(t)), Along(Xyz(t))), t.W * sign));
            if (sign < 0) moved.Submeshes = Array.ConvertAll(Submeshes, submesh => submesh.Reversed());
            moved.Shapes = Shapes.ConvertAll(shape => new Blendshape(shape.Name, shape.Frames.Select(frame => new ShapeFrame
            {
                Share = frame.Share,
                Vertices = frame.Vertices,
                Positions = Array.ConvertAll(frame.Positions, Along),
                Normals = Normals.Length == 0 ? null : frame.Normals?.Select((offset, row) =>
                    Over(Across(offset), Across(Normals[frame.Vertices[row]]))).ToArray(),
                Tangents = Tangents.Length == 0 ? null : frame.Tangents?.Select((offset, row) =>
                    Over(Along(offset), Along(Xyz(Tangents[frame.Vertices[row]])))).ToArray(),
            }).ToArray(), shape.Rest));
            return moved;
        }

        /// <summary>Rounds once, as the command line does, so that every C# runtime hands the library the same bits.</summary>
        static Vector3 Place(Vector3 point, in Matrix4x4 m)
        {
            double x = point.X, y = point.Y, z = point.Z;
            return new Vector3((float)(x * m.M11 + y * m.M21 + z * m.M31 + m.M41), (float)(x * m.M12 + y * m.M22 + z * m.M32 + m.M42),
                (float)(x * m.M13 + y * m.M23 + z * m.M33 + m.M43));
        }
    }

    public struct Influence
    {
        public int Bone;
        public float Weight;
    }

    public sealed class Submesh
    {
        public string Material = "";
        public int[] Indices = Array.Empty<int>();

        /// <summary>3 for triangles and 4 for quads. Lines and points have 0.</summary>
        public int Corners = 3;

        /// <summary>Its material's base colour, or null if that has not been read.</summary>
        public Paint Paint;

        /// <summary>In a mesh that Sinew has changed, the model's submesh that it comes from.</summary>
        public int? Slot;

        /// <summary>Whether it is part of an opened face, and needs a material made of its <see cref="Paint"/>.</summary>
        public bool IsNew;

        internal Submesh Reversed()
        {
            var reversed = (Submesh)MemberwiseClone();
            var indices = reversed.Indices = (int[])Indices.Clone();
            for (int face = 0; Corners > 0 && face + Corners <= indices.Length; face += Corners)
                Array.Reverse(indices, face + 1, Corners - 1);
            return reversed;
        }
    }

    public sealed class Blendshape
    {
        public readonly string Name;

        /// <summary>Any in-betweens, and then the whole shape.</summary>
        public readonly ShapeFrame[] Frames;

        /// <summary>How much of it is applied at first, where 1 is all.</summary>
        public readonly float Rest;

        public Blendshape(string name, ShapeFrame[] frames, float rest = 0) => (Name, Frames, Rest) = (name, frames, rest);
    }

    /// <summary>Offsets of only the vertices that move: 52 dense shapes of a scan would fill a gigabyte.</summary>
    public sealed class ShapeFrame
    {
        /// <summary>Where it lies on the way to the whole shape, which is at 1.</summary>
        public float Share = 1;

        public int[] Vertices;

        /// <summary>A row for each of <see cref="Vertices"/>. Normals and tangents may be null.</summary>
        public Vector3[] Positions, Normals, Tangents;

        public static ShapeFrame FromDense(float share, Span<Vector3> positions, Span<Vector3> normals, Span<Vector3> tangents)
        {
            var moving = new List<int>();
            for (int vertex = 0; vertex < positions.Length; vertex++)
                if (positions[vertex] != default || normals[vertex] != default || tangents[vertex] != default) moving.Add(vertex);
            Vector3[] Rows(Span<Vector3> dense)
            {
                var rows = new Vector3[moving.Count];
                for (int row = 0; row < rows.Length; row++) rows[row] = dense[moving[row]];
                return rows;
            }
            return new ShapeFrame { Share = share, Vertices = moving.ToArray(), Positions = Rows(positions), Normals = Rows(normals), Tangents = Rows(tangents) };
        }

        /// <summary>Spreads one of the three lists over all the mesh's vertices.</summary>
        public void ToDense(Vector3[] rows, Span<Vector3> dense)
        {
            dense.Clear();
            for (int row = 0; rows != null && row < rows.Length; row++) dense[Vertices[row]] = rows[row];
        }
    }
}
