using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Sinew.Native;

namespace Sinew.Core
{
    sealed unsafe partial class Level
    {
        public bool HasNormals => Pieces.All(piece => piece.Normals.Length == piece.Positions.Length);

        /// <summary>They are zero on a piece that has none.</summary>
        public Vector3[] Normals() => Owners.Select(owner => Pieces[owner.Piece].Normals.ElementAtOrDefault(owner.Vertex)).ToArray();

        /// <param name="inBetweens">Adds each in-between as a shape of its own, since it may move what the whole shape does not.</param>
        public SinewMorph[] Morphs(Pins pins, bool inBetweens = false)
        {
            var morphs = new List<SinewMorph>();
            for (int piece = 0; piece < Pieces.Length; piece++)
            {
                if (Pieces[piece].Shapes.Count == 0) continue;
                var rows = Enumerable.Range(0, Owners.Count).Where(row => Owners[row].Piece == piece).ToLookup(row => Owners[row].Vertex);
                foreach (var shape in Pieces[piece].Shapes)
                    foreach (var frame in shape.Frames.Where(frame => inBetweens || frame == shape.Frames.Last()))
                    {
                        var moves = frame.Vertices.SelectMany((vertex, at) => rows[vertex].Select(row => (Row: (uint)row, At: at))).OrderBy(move => move.Row).ToArray();
                        float* Offsets(Vector3[] all) => all == null ? null : (float*)pins.Array(Array.ConvertAll(moves, move => all[move.At]));
                        morphs.Add(new SinewMorph
                        {
                            size = (nuint)sizeof(SinewMorph),
                            name = pins.Text(frame == shape.Frames.Last() ? shape.Name : $"in-between {morphs.Count}"),
                            offsets = Offsets(frame.Positions),
                            normals = Offsets(frame.Normals),
                            count = (nuint)moves.Length,
                            vertices = pins.Array(Array.ConvertAll(moves, move => move.Row)),
                        });
                    }
            }
            return morphs.ToArray();
        }

        /// <param name="painted">Gives the UVs and colours as the materials draw them, and the textures, for finding a face.</param>
        public SinewSurface* Surface(Pins pins, bool painted)
        {
            var (uvs, colours, materials) = (new Vector2[Owners.Count], new Vector3[Owners.Count], new SinewMaterial[parts.Count]);
            for (int part = 0; part < materials.Length; part++)
            {
                var (piece, runs) = (Pieces[Homes[part].Piece], parts[part].Runs);
                var paint = (painted ? piece.Submeshes.ElementAtOrDefault(Homes[part].Submesh)?.Paint : null) ?? new Paint();
                piece.Uvs.TryGetValue(0, out var first);
                for (int row = (int)runs.first_vertex; row < (int)(runs.first_vertex + runs.vertex_count); row++)
                {
                    int vertex = Owners[row].Vertex;
                    if (first != null) uvs[row] = new Vector2(first[vertex].X, first[vertex].Y) * paint.Tiling + paint.Offset;
                    // Beside a texture, vertices' colours are mostly masks.
                    var colour = paint.Texture == null && piece.Colours.Length > 0 ? piece.Colours[vertex] : Vector4.One;
                    colours[row] = new Vector3(colour.X, colour.Y, colour.Z);
                }
                var material = new SinewMaterial { size = (nuint)sizeof(SinewMaterial), channels = Picture.Channels };
                *(Vector3*)material.colour = paint.Colour;
                material.pixels = pins.Array(paint.Texture?.Pixels);
                (material.width, material.height) = ((uint)(paint.Texture?.Width ?? 0), (uint)(paint.Texture?.Height ?? 0));
                materials[part] = material;
            }
            var morphs = Morphs(pins, !painted);
            return pins.One(new SinewSurface
            {
                size = (nuint)sizeof(SinewSurface),
                normals = Pieces.Any(piece => piece.Normals.Length > 0) ? (float*)pins.Array(Normals()) : null,
                uvs = Pieces.Any(piece => piece.Uvs.ContainsKey(0)) ? (float*)pins.Array(uvs) : null,
                colours = Pieces.Any(piece => piece.Colours.Length > 0) ? (float*)pins.Array(colours) : null,
                morphs = pins.Array(morphs),
                morph_count = (nuint)morphs.Length,
                materials = pins.Array(materials),
            });
        }
    }
}
