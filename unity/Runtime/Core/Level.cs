using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Sinew.Native;

namespace Sinew.Core
{
    /// <summary>
    /// The pieces of one level of detail as the library's one mesh. Each of its parts owns a run of vertices, while
    /// Unity's submeshes may share theirs, so a vertex can have several rows here. Results come from its first.
    /// </summary>
    sealed unsafe partial class Level
    {
        public readonly Piece[] Pieces;

        /// <summary>For each piece and vertex, its first row.</summary>
        public readonly int[][] Rows;

        /// <summary>For each row, whose it is.</summary>
        public readonly List<(int Piece, int Vertex)> Owners = new();

        /// <summary>For each part, whose it is.</summary>
        public readonly List<(int Piece, int Submesh)> Homes = new();

        readonly List<uint> indices = new();
        readonly List<(string Name, string Material, SinewPart Runs)> parts = new();
        int influences;
        ushort[] joints;
        float[] weights;

        public Level(IEnumerable<Piece> pieces)
        {
            Pieces = pieces.ToArray();
            Rows = Pieces.Select(Add).ToArray();
        }

        int[] Add(Piece piece, int index)
        {
            int count = piece.Positions.Length;
            int[] first = Enumerable.Repeat(-1, count).ToArray(), own = new int[count];
            var unused = Enumerable.Repeat(true, count).ToArray();
            foreach (int vertex in piece.Submeshes.SelectMany(submesh => submesh.Indices))
            {
                if ((uint)vertex >= count)
                    throw new SinewException(SinewStatus.InvalidInput, $"The mesh {piece.Name} has an index out of range.");
                unused[vertex] = false;
            }
            foreach (var (submesh, slot) in piece.Submeshes.DefaultIfEmpty(new Submesh()).Select((submesh, slot) => (submesh, slot)))
            {
                Homes.Add((index, slot));
                // Vertices that nothing uses go with the first submesh, since Unity wants weights for them too.
                bool[] taken = unused ?? new bool[count];
                unused = null;
                foreach (int vertex in submesh.Indices) taken[vertex] = true;
                int firstRow = Owners.Count, firstIndex = indices.Count;
                for (int vertex = 0; vertex < count; vertex++)
                {
                    if (!taken[vertex]) continue;
                    own[vertex] = Owners.Count;
                    if (first[vertex] < 0) first[vertex] = Owners.Count;
                    Owners.Add((index, vertex));
                }
                for (int face = 0; submesh.Corners > 0 && face + submesh.Corners <= submesh.Indices.Length; face += submesh.Corners)
                    for (int corner = 2; corner < submesh.Corners; corner++)
                    {
                        indices.Add((uint)own[submesh.Indices[face]]);
                        indices.Add((uint)own[submesh.Indices[face + corner - 1]]);
                        indices.Add((uint)own[submesh.Indices[face + corner]]);
                    }
                parts.Add((piece.Name, submesh.Material, new SinewPart
                {
                    size = (nuint)sizeof(SinewPart),
                    first_vertex = (nuint)firstRow,
                    vertex_count = (nuint)(Owners.Count - firstRow),
                    first_triangle = (nuint)(firstIndex / 3),
                    triangle_count = (nuint)((indices.Count - firstIndex) / 3),
                }));
            }
            return first;
        }

        public bool IsFirst(int row) => Rows[Owners[row].Piece][Owners[row].Vertex] == row;

        /// <summary>The mesh, moved by a matrix that does not mirror. With joints it has the weights too.</summary>
        public SinewMesh* Describe(Pins pins, Matrix4x4 matrix, Joint[] skeleton = null)
        {
            var described = new SinewPart[parts.Count];
            for (int part = 0; part < described.Length; part++)
            {
                described[part] = parts[part].Runs;
                described[part].name = pins.Text(parts[part].Name);
                described[part].material = pins.Text(parts[part].Material);
            }
            var positions = Owners.Select(owner => Vector3.Transform(Pieces[owner.Piece].Positions[owner.Vertex], matrix));
            var mesh = new SinewMesh
            {
                size = (nuint)sizeof(SinewMesh),
                positions = (float*)pins.Array(positions.ToArray()),
                vertex_count = (nuint)Owners.Count,
                indices = pins.Array(indices.ToArray()),
                triangle_count = (nuint)(indices.Count / 3),
                parts = pins.Array(described),
                part_count = (nuint)described.Length,
            };
            if (skeleton != null)
            {
                mesh.joints = Joint.Describe(pins, skeleton);
                mesh.joint_count = (nuint)skeleton.Length;
                mesh.influences = (nuint)influences;
                mesh.weight_joints = pins.Array(joints);
                mesh.weights = pins.Array(weights);
            }
            return pins.One(mesh);
        }

        /// <summary>Takes the weights that the pieces have.</summary>
        public void KeepWeights()
        {
            influences = Pieces.SelectMany(piece => piece.WeightCounts).Max();
            (joints, weights) = (new ushort[Owners.Count * influences], new float[Owners.Count * influences]);
            var starts = Pieces.Select(piece =>
            {
                int end = 0;
                return piece.WeightCounts.Select(count => (end += count) - count).ToArray();
            }).ToArray();
            for (int row = 0; row < Owners.Count; row++)
            {
                var (piece, vertex) = Owners[row];
                for (int slot = 0; slot < Pieces[piece].WeightCounts[vertex]; slot++)
                {
                    var own = Pieces[piece].Weights[starts[piece][vertex] + slot];
                    (joints[row * influences + slot], weights[row * influences + slot]) = ((ushort)own.Bone, own.Weight);
                }
            }
        }

        /// <summary>Gives the pieces a job's weights.</summary>
        public void TakeWeights(Job job)
        {
            influences = (int)job.Summary.influences;
            (joints, weights) = (new ushort[Owners.Count * influences], new float[Owners.Count * influences]);
            fixed (ushort* jointsAt = joints)
            fixed (float* weightsAt = weights)
                Library.Check(Api.sinew_job_get_weights(job.Raw, jointsAt, weightsAt, (nuint)weights.Length));
            for (int piece = 0; piece < Pieces.Length; piece++) Pieces[piece].SetWeights(Rows[piece], influences, joints, weights);
        }
    }
}
