using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Sinew.Native;

namespace Sinew.Core
{
    /// <summary>
    /// One of a job's changed copies of a level, as pieces. What the library does not know of, such as tangents, further
    /// UVs and in-between shapes, follows the copy's map.
    /// </summary>
    sealed unsafe class MeshCopy
    {
        /// <summary>In the order of the level's. A head that is split off follows its body.</summary>
        public readonly Piece[] Pieces;

        /// <summary>For each of the copy's vertices, whose it is.</summary>
        public readonly (int Piece, int Vertex)[] Owners;

        readonly Level source;
        readonly SinewCopy copy = new() { size = (nuint)sizeof(SinewCopy) };
        readonly bool isSplit;

        /// <summary>It reads all that it needs now, so the job may end.</summary>
        public MeshCopy(Job job, int index, Level source)
        {
            this.source = source;
            fixed (SinewCopy* described = &copy) Library.Check(Api.sinew_job_get_copy(job.Raw, (nuint)index, described));
            Owners = new (int, int)[copy.mesh->vertex_count];
            var groups = Enumerable.Range(0, (int)copy.mesh->part_count)
                .GroupBy(part => (source.Homes[(int)copy.parts[part].part].Piece, IsHead: copy.parts[part].head != 0)).OrderBy(group => group.Key).ToArray();
            isSplit = groups.Any(group => group.Key.IsHead);
            Pieces = groups.Select((group, number) => Make(number, group.Key.Piece, group.Key.IsHead, group.ToArray())).ToArray();
            for (int piece = 1; piece < Pieces.Length; piece++)
                if (groups[piece].Key.Piece == groups[piece - 1].Key.Piece) Pieces[piece].Name += "_Head";
        }

        Piece Make(int number, int home, bool isHead, int[] parts)
        {
            var (from, rows, submeshes) = (source.Pieces[home], new List<int>(), new List<Submesh>());
            var isNew = new List<bool>();
            foreach (int part in parts)
            {
                var (first, count) = ((int)copy.mesh->parts[part].first_vertex, (int)copy.mesh->parts[part].vertex_count);
                submeshes.Add(SubmeshOf(part, rows.Count - first));
                rows.AddRange(Enumerable.Range(first, count));
                isNew.AddRange(Enumerable.Repeat(copy.parts[part].new_material != 0, count));
            }
            for (int vertex = 0; vertex < rows.Count; vertex++) Owners[rows[vertex]] = (number, vertex);

            T[] Each<T>(Func<int, int, T> value) => rows.Select(value).ToArray();
            Vector4[] Looks(Vector4[] values, Func<int, Vector4> ofNew) =>
                Each((row, vertex) => isNew[vertex] ? ofNew(row) : Blend(copy.looks[row], home, values));
            var piece = new Piece
            {
                Name = from.Name,
                Lod = from.Lod,
                Source = from.Source,
                Submeshes = submeshes.ToArray(),
                Positions = Each((row, _) => ((Vector3*)copy.mesh->positions)[row]),
            };
            if (from.Normals.Length > 0) piece.Normals = Each((row, _) => ((Vector3*)copy.surface->normals)[row]);
            if (from.Colours.Length > 0) piece.Colours = Looks(from.Colours, _ => Vector4.One);
            if (from.Tangents.Length > 0)
                piece.Tangents = Looks(from.Tangents, _ => Vector4.UnitW).Select((own, vertex) => Tangent(own, piece.Normals.ElementAtOrDefault(vertex))).ToArray();
            var uvs = new Dictionary<int, Vector4[]>(from.Uvs);
            if (!uvs.ContainsKey(0) && submeshes.Any(own => own.IsNew && own.Paint.Texture != null)) uvs[0] = new Vector4[from.Positions.Length];
            piece.Uvs = uvs.ToDictionary(channel => channel.Key, channel => Looks(channel.Value, row =>
                channel.Key == 0 && copy.surface->uvs != null ? new Vector4(((Vector2*)copy.surface->uvs)[row], 0, 0) : default));
            int slots = (int)copy.mesh->influences, total = Owners.Length * slots;
            piece.SetWeights(rows, slots, new Span<ushort>(copy.mesh->weight_joints, total), new Span<float>(copy.mesh->weights, total));
            if (isHead || !isSplit) piece.Shapes = CarryShapes(home, rows);
            return piece;
        }

        Submesh SubmeshOf(int part, int shift)
        {
            var (runs, (piece, slot)) = (copy.mesh->parts[part], source.Homes[(int)copy.parts[part].part]);
            var (from, indices) = (source.Pieces[piece].Submeshes[slot], new int[3 * runs.triangle_count]);
            for (int corner = 0; corner < indices.Length; corner++) indices[corner] = (int)copy.mesh->indices[3 * (int)runs.first_triangle + corner] + shift;
            var made = new Submesh { Indices = indices, Material = from.Material, Paint = from.Paint, IsNew = from.IsNew, Slot = from.Slot ?? slot };
            if (copy.parts[part].new_material == 0) return made;
            var material = copy.surface->materials + part;
            var (width, height) = ((int)material->width, (int)material->height);
            (made.Material, made.IsNew, made.Paint) = (Library.Text(runs.material), true, new Paint
            {
                Colour = *(Vector3*)material->colour,
                Roughness = material->roughness,
                Texture = material->pixels == null ? null : new Picture(width, height, new Span<byte>(material->pixels, 4 * width * height)),
            });
            return made;
        }

        /// <summary>The vertices of one piece that a point lies between.</summary>
        (int Vertex, float Share) Corner(SinewOrigin origin, int corner, int home)
        {
            var (piece, vertex) = source.Owners[(int)origin.vertices[corner]];
            return piece == home ? (vertex, origin.shares[corner]) : (0, 0);
        }

        Vector4 Blend(SinewOrigin origin, int home, Vector4[] values)
        {
            var sum = Vector4.Zero;
            for (int corner = 0; corner < 3; corner++)
                if (Corner(origin, corner, home) is { Share: not 0 } own) sum += own.Share * values[own.Vertex];
            return sum;
        }

        /// <summary>A lid takes its look from skin that faces another way, and a tooth has no tangent to take.</summary>
        static Vector4 Tangent(Vector4 blended, Vector3 normal)
        {
            Vector3 Across(Vector3 way) => way - normal * Vector3.Dot(way, normal);
            var along = Across(new Vector3(blended.X, blended.Y, blended.Z));
            if (along.LengthSquared() < 1e-6f) along = Across(Math.Abs(normal.X) < 0.9f ? Vector3.UnitX : Vector3.UnitY);
            return new Vector4(Vector3.Normalize(along), blended.W < 0 ? -1 : 1);
        }

        /// <summary>Every shape keeps its index, even one that now moves nothing.</summary>
        List<Blendshape> CarryShapes(int home, List<int> rows)
        {
            if (source.Pieces[home].Shapes.Count == 0) return new();
            var heirs = Enumerable.Range(0, 3 * rows.Count).Select(at => (To: at / 3, From: Corner(copy.places[rows[at / 3]], at % 3, home)))
                .Where(own => own.From.Share != 0).ToLookup(own => own.From.Vertex, own => (own.To, own.From.Share));
            ShapeFrame Carry(ShapeFrame frame)
            {
                int[] vertices = frame.Vertices.SelectMany(vertex => heirs[vertex]).Select(heir => heir.To).Distinct().OrderBy(vertex => vertex).ToArray();
                Vector3[] Offsets(Vector3[] given)
                {
                    var offsets = given == null ? null : new Vector3[vertices.Length];
                    for (int row = 0; given != null && row < given.Length; row++)
                        foreach (var (to, share) in heirs[frame.Vertices[row]]) offsets[Array.BinarySearch(vertices, to)] += share * given[row];
                    return offsets;
                }
                return new ShapeFrame { Share = frame.Share, Vertices = vertices, Positions = Offsets(frame.Positions), Normals = Offsets(frame.Normals), Tangents = Offsets(frame.Tangents) };
            }
            return source.Pieces[home].Shapes.ConvertAll(shape => new Blendshape(shape.Name, Array.ConvertAll(shape.Frames, Carry), shape.Rest));
        }
    }
}
