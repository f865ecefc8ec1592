using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Sinew.Core;
using Sinew.Native;
using static Sinew.Host.Program;

namespace Sinew.Host
{
    /// <summary>Opening a face, making levels and splitting the head.</summary>
    static class RemeshTests
    {
        static readonly LevelSettings[] Levels =
        {
            new() { triangles = 12000 },
            new() { triangles = 5000, influences = 2, dropFingers = true, dropTwist = true, dropFace = true },
        };

        static Rig whole;

        static Rig Whole => whole ??= Builder.Build("Hero", new[] { Dressed() }, new RigSettings { openFace = true, levels = Levels, splitHead = true, twistBones = true, shapeNormals = true });

        static Vector3 Xyz(Vector4 v) => new(v.X, v.Y, v.Z);

        /// <summary>With what the library never sees. UV 3 and the colours hold each vertex's place, so the map shows in them.</summary>
        static Piece Dressed()
        {
            var piece = Fused.Load();
            piece.Uvs = new Dictionary<int, Vector4[]> { [0] = piece.Uvs[0], [3] = Array.ConvertAll(piece.Positions, at => new Vector4(at, 7)) };
            piece.Colours = Array.ConvertAll(piece.Positions, at => new Vector4(0, 0, 0, at.Y / 2));
            piece.Tangents = Array.ConvertAll(piece.Normals, normal => new Vector4(Vector3.Normalize(Vector3.Cross(normal, new Vector3(0.1f, 1, 0.2f))), -1));
            ShapeFrame Frame(float share, float above)
            {
                int[] moved = Enumerable.Range(0, piece.Positions.Length).Where(vertex => piece.Positions[vertex].Y > above).ToArray();
                Vector3[] All(Vector3 offset) => Array.ConvertAll(moved, _ => offset);
                return new ShapeFrame { Share = share, Vertices = moved, Positions = All(share * Vector3.UnitY / 50), Tangents = All(Vector3.UnitZ / 10) };
            }
            // Its in-between reaches below the head.
            piece.Shapes.Add(new Blendshape("Tall", new[] { Frame(0.5f, 1.15f), Frame(1, 1.5f) }, 0.25f));
            return piece;
        }

        static Piece[] At(this Rig rig, int lod) => Array.FindAll(rig.Pieces, piece => piece.Lod == lod);

        static int Triangles(IEnumerable<Piece> pieces) => pieces.SelectMany(piece => piece.Submeshes).Sum(submesh => submesh.Indices.Length / 3);

        static ShapeFrame Shape(Piece piece, string name) => piece.Shapes.Find(shape => shape.Name == name)?.Frames.Last();

        static IEnumerable<int> Vertices(Piece piece, bool isNew) => piece.Submeshes.Where(own => own.IsNew == isNew).SelectMany(own => own.Indices).Distinct();

        static Vector3 Texel(Picture picture, Vector4 uv)
        {
            int at = 3 * (Math.Clamp((int)(uv.Y * picture.Height), 0, picture.Height - 1) * picture.Width + Math.Clamp((int)(uv.X * picture.Width), 0, picture.Width - 1));
            return new Vector3(picture.Pixels[at], picture.Pixels[at + 1], picture.Pixels[at + 2]);
        }

        [Test]
        static void ASealedHeadIsNamedAndAModelledOneIsNot()
        {
            bool Advises(Rig rig) => rig.Report.findings.Any(finding => finding.text.Contains("Open Face"));
            var rig = Builder.Build("Hero", new[] { Fused.Load() }, new RigSettings { bake = false });
            Check(rig.Report.Texts(Severity.Warning).Any(text => text.Contains("painted on") && text.Contains("Open Face")), "the user is not told");
            Check(rig.Pieces.Single().Positions.Length == Fused.Load().Positions.Length && rig.Lods().Length == 0, "the mesh was changed unasked");
            Check(!Advises(Scene.Hero) && !Advises(Whole), "a face that works is said to need opening");
        }

        [Test]
        static void EveryLevelMeetsItsBudgetAndHasAFaceThatTheDriverFinds()
        {
            var lods = Whole.Lods();
            Check(lods.Length == 3 && lods[0].Height > lods[1].Height && lods[1].Height > lods[2].Height && Whole.HasFace, "the LOD Group is wrong");
            Check(Whole.Pieces.Select(piece => piece.Name).SequenceEqual(new[] { "Mesh", "Mesh_Head", "Mesh_LOD1", "Mesh_Head_LOD1", "Mesh_LOD2", "Mesh_Head_LOD2" }), "the names are wrong");
            for (int lod = 0; lod < lods.Length; lod++)
            {
                var (body, head) = (Whole.Pieces[lods[lod].Pieces[0]], Whole.Pieces[lods[lod].Pieces[1]]);
                int count = Triangles(Whole.At(lod));
                Check(lod == 0 ? count > 30000 : count <= Levels[lod - 1].triangles && count > 0.8 * Levels[lod - 1].triangles, $"LOD {lod} has {count} triangles");
                Check(body.Shapes.Count == 0 && FaceMixer.Bind(head.Shapes.Select(shape => shape.Name).ToArray()).All(index => index > 0), $"LOD {lod} has its shapes in the wrong place");
                var blink = Shape(head, "eyeBlinkLeft");
                int lowest = Enumerable.Range(0, blink.Vertices.Length).OrderBy(row => blink.Positions[row].Y).First();
                Check(blink.Positions[lowest].Y < -0.01 && blink.Normals.Any(offset => offset != default), $"LOD {lod} does not blink");
                Below(Vector3.Distance(head.Positions[blink.Vertices[lowest]], Whole.Landmarks["left_eye"]), 0.04, "the lid's distance from the left eye");
                Check(Shape(head, "jawOpen").Positions.Min(offset => offset.Y) < -0.01, $"LOD {lod} does not open its jaw");
                foreach (var piece in new[] { body, head })
                    Below(Scene.Furthest(Scene.Skin(Whole, piece, Scene.World(Whole, joint => (joint.LocalPosition, joint.LocalRotation))), piece.Positions), 1e-5, "the rest pose's error");
            }
            using var character = new Character(Whole.Blob);
            Check(character.BoneCount == Whole.Joints.Length && new ClipMaker(Whole).Gaits().Length > 1, "the character does not run");
        }

        [Test]
        static void ALevelDropsOnlyTheBonesThatItIsAskedTo()
        {
            bool Weighs(int lod, Func<Joint, bool> test) => Whole.At(lod).SelectMany(piece => piece.Weights).Any(own => test(Whole.Joints[own.Bone]));
            bool IsFinger(Joint joint) => joint.Parent >= 0 && Whole.Joints[joint.Parent].Role == "left_hand";
            foreach (var test in new Func<Joint, bool>[] { IsFinger, joint => joint.Kind == SinewJointKind.Twist })
                Check(Weighs(0, test) && Weighs(1, test) && !Weighs(2, test), "the wrong bones have weight");
            Check(Whole.At(1).Max(piece => piece.WeightCounts.Max()) > 2 && Whole.At(2).Max(piece => piece.WeightCounts.Max()) == 2, "the influences are wrong");
        }

        [Test]
        static void TheNeckStaysShutInAPoseAndUnderEveryShape()
        {
            var world = Scene.World(Whole, joint => (joint.TPosition, joint.Role is "neck" or "head" ? joint.TRotation * Quaternion.CreateFromYawPitchRoll(0.5f, 0.3f, 0) : joint.TRotation));
            foreach (var lod in Whole.Lods())
            {
                var (body, head) = (Whole.Pieces[lod.Pieces[0]], Whole.Pieces[lod.Pieces[1]]);
                var onBody = Enumerable.Range(0, body.Positions.Length).ToLookup(vertex => body.Positions[vertex]);
                int[] border = Enumerable.Range(0, head.Positions.Length).Where(vertex => onBody.Contains(head.Positions[vertex])).ToArray();
                var (posedBody, posedHead) = (Scene.Skin(Whole, body, world), Scene.Skin(Whole, head, world));
                Check(border.Length > 10 && !head.Shapes.SelectMany(shape => shape.Frames).SelectMany(frame => frame.Vertices).Intersect(border).Any(), "a shape moves the border");
                float Gap(int vertex) => onBody[head.Positions[vertex]].Min(twin => Vector3.Distance(posedBody[twin], posedHead[vertex]));
                Below(border.Max(Gap), 1e-6, "the crack");
            }
        }

        [Test]
        static void AttributesAndTheArtistsShapesFollowTheMap()
        {
            foreach (var piece in Whole.Pieces)
            {
                int[] old = Vertices(piece, false).ToArray();
                Below(old.Average(vertex => Vector3.Distance(Vector3.Transform(Xyz(piece.Uvs[3][vertex]), Whole.FromModel), piece.Positions[vertex])), 0.01, "a UV's mean error");
                Below(old.Max(vertex => Math.Abs(piece.Uvs[3][vertex].W - 7) + Math.Abs(2 * piece.Colours[vertex].W - piece.Uvs[3][vertex].Y)), 1e-4, "a colour's error");
                Check(old.All(vertex => piece.Tangents[vertex].W == -1) && Vertices(piece, true).All(vertex => piece.Colours[vertex] == Vector4.One), "a sign or a tooth's colour is wrong");
                float Error(Vector4 tangent, Vector3 normal) => Math.Abs(Vector3.Dot(Xyz(tangent), normal)) + Math.Abs(Xyz(tangent).Length() - 1);
                Below(piece.Tangents.Zip(piece.Normals, Error).Aggregate(0f, Math.Max), 1e-3, "a tangent's error");
                Check(piece.Source == 0 && piece.Submeshes.All(own => own.Slot == 0 && (own.IsNew || own.Material == "baked")), "a material was lost");
                if (piece.Shapes.Count == 0) continue;
                var tall = piece.Shapes[0];
                Check(tall.Name == "Tall" && tall.Rest == 0.25f && tall.Frames[0].Share == 0.5f && tall.Frames[0].Vertices.Length > tall.Frames[1].Vertices.Length, "the artist's shape changed");
                int top = Array.IndexOf(tall.Frames[1].Vertices, old.OrderBy(vertex => piece.Positions[vertex].Y).Last());
                Below(Math.Abs(tall.Frames[1].Positions[top].Y - 0.02f) + Math.Abs(tall.Frames[1].Tangents[top].Z - 0.1f), 1e-3, "the artist's shape's error");
            }
        }

        [Test]
        static void TheNewEyesLookAsThePaintedOnesDid()
        {
            var source = Fused.Load();
            foreach (var head in Whole.Pieces.Where(piece => piece.Shapes.Count > 0))
                Check(head.Submeshes.Count(own => own.IsNew && own.Paint.Texture == null && own.Paint.Roughness > 0) >= 2 && head.Submeshes.Count(own => own.IsNew && own.Paint.Texture != null) == 1, "a material is missing");
            var opened = Whole.Pieces[1];
            var eyes = opened.Submeshes.Single(own => own.IsNew && own.Paint.Texture != null);
            // The texel that a ray from the front meets first.
            Vector3? Seen(Piece piece, Submesh submesh, Vector3 point)
            {
                (float Depth, Vector3? Colour) best = (float.MinValue, null);
                for (int at = 0; at < submesh.Indices.Length; at += 3)
                {
                    int a = submesh.Indices[at], b = submesh.Indices[at + 1], c = submesh.Indices[at + 2];
                    float Area(int from, int to) => Vector3.Cross(piece.Positions[from] - point, piece.Positions[to] - point).Z;
                    var shares = new Vector3(Area(b, c), Area(c, a), Area(a, b)) / (Area(b, c) + Area(c, a) + Area(a, b));
                    float depth = Vector3.Dot(shares, new Vector3(piece.Positions[a].Z, piece.Positions[b].Z, piece.Positions[c].Z));
                    if (shares.X >= 0 && shares.Y >= 0 && shares.Z >= 0 && depth > best.Depth)
                        best = (depth, Texel(submesh.Paint.Texture, shares.X * piece.Uvs[0][a] + shares.Y * piece.Uvs[0][b] + shares.Z * piece.Uvs[0][c]));
                }
                return best.Colour;
            }
            var standing = source.Moved(Whole.FromModel);
            var points = new[] { "left_eye", "right_eye" }.SelectMany(eye => Enumerable.Range(0, 45).Select(at => Whole.Landmarks[eye] + new Vector3(at % 9 - 4, at / 9 - 2, 0) * 0.004f)).ToArray();
            var (before, after) = (Array.ConvertAll(points, point => Seen(standing, standing.Submeshes[0], point).Value), Array.ConvertAll(points, point => Seen(opened, eyes, point).Value));
            Check(before.Max(colour => colour.X) - before.Min(colour => colour.X) > 100, "the points miss the iris or the white");
            Below(before.Zip(after, Vector3.Distance).Average(), 25, "the eyes' mean change of colour");
        }

        [Test]
        static void APinMovesTheCutAndTheFirstLevelCanReplaceTheFullMesh()
        {
            // The texture is tiled, and the mesh is mirrored and in a node's space.
            var piece = Fused.Load();
            var matrix = Matrix4x4.CreateScale(-2, 2, 2);
            piece = piece.Moved(matrix);
            Matrix4x4.Invert(matrix, out piece.ToModel);
            piece.Uvs = new Dictionary<int, Vector4[]> { [0] = Array.ConvertAll(piece.Uvs[0], uv => uv / 2 - new Vector4(0.125f)) };
            (piece.Submeshes[0].Paint.Tiling, piece.Submeshes[0].Paint.Offset) = (new Vector2(2), new Vector2(0.25f));
            var edits = new Edits("");
            edits.Pin(PinKind.Landmark, "mouth_left", Vector3.Transform(Whole.Landmarks["mouth_left"] - Vector3.UnitX * 0.008f, Whole.ToModel), false);
            var rig = Builder.Build("Hero", new[] { piece }, new RigSettings { openFace = true, levels = Levels.Take(1).ToArray(), replaceFullMesh = true, bake = false, edits = edits.ToString() });
            Check(rig.Pieces.Single().Name == "Mesh" && rig.Lods().Length == 0 && Triangles(rig.Pieces) <= Levels[0].triangles, "the full mesh is still there");
            // The lips' rims are the skin that the inside of the mouth starts from.
            float Corner(Rig own, Piece head) => Vertices(head, true).Select(vertex => head.Positions[vertex]).Intersect(Vertices(head, false).Select(vertex => head.Positions[vertex]))
                .Where(at => at.Y < own.Landmarks["nose"].Y).Min(at => Vector3.Transform(at, own.ToModel).X);
            Below(Corner(rig, rig.Pieces[0]) - Corner(Whole, Whole.Pieces[1]), -0.003, "the move of the mouth's corner");
        }

        [Test]
        static void AModelOfManyMeshesKeepsEachOnesMaterialsAndGivesUpItsOwnLods()
        {
            var source = Scene.Sample().Append(Scene.Sample()[0]).ToArray();
            (source[0].Name, source.Last().Lod) = ("Skin_LOD0", 1);
            source[0].Submeshes = source[0].Submeshes.Prepend(new Submesh { Corners = 0, Indices = new[] { 0, 1 } }).ToArray();
            var rig = Builder.Build("Hero", source, new RigSettings { levels = Levels.Take(1).ToArray(), bake = false });
            Check(rig.At(0).Select(piece => piece.Positions.Length).SequenceEqual(source.SkipLast(1).Select(piece => piece.Positions.Length)), "LOD 0 is not the model's");
            Check(rig.At(1)[0].Name == "Skin_LOD1" && rig.At(1)[0].Submeshes[0].Slot == 1 && rig.At(1).Length > 5, "a name or a slot is wrong");
            foreach (var piece in rig.At(1))
            {
                Check(piece.Submeshes.All(own => own.Material == source[piece.Source].Submeshes[own.Slot.Value].Material), $"{piece.Name} has another's material");
                Check(piece.Shapes.Select(shape => shape.Name).SequenceEqual(rig.Pieces[piece.Source].Shapes.Select(shape => shape.Name)), $"{piece.Name} has other shapes");
            }
            Check(rig.Report.findings.Count(own => own.text.Contains("own coarser LODs") || own.text.Contains("Lines and points")) == 2, "what is left out goes unsaid");
        }

        [Test]
        static void AModelsOwnLodsAreEachOpenedAndSplit()
        {
            var far = Fused.Load();
            (far.Name, far.Lod) = ("Far", 1);
            var rig = Builder.Build("Hero", new[] { far, Fused.Load() }, new RigSettings { openFace = true, splitHead = true, bake = false });
            Check(!rig.MadeLods && rig.Pieces.Select(piece => (piece.Source, piece.Lod, piece.Shapes.Count)).SequenceEqual(new[] { (0, 1, 0), (0, 1, 52), (1, 0, 0), (1, 0, 52) }), "the pieces are wrong");
            Check(Vertices(rig.Pieces[1], true).Any() && Vertices(rig.Pieces[3], true).Any(), "a level is still sealed");
        }

        [Test]
        static void WhatCannotBeMadeIsRefusedAndOldSettingsChangeNoMesh()
        {
            Rig With(params LevelSettings[] levels) => Builder.Build("Hero", new[] { Fused.Load() }, new RigSettings { face = false, bake = false, levels = levels });
            Refused("fewer than the one before", () => With(Levels[1], Levels[0]));
            Refused("some Triangles", () => With(new LevelSettings()));
            Refused("too small for the skeleton", () => With(new LevelSettings { triangles = 50 }));
            var blank = Fused.Load();
            blank.Submeshes[0].Paint = null;
            blank.Submeshes[0].Indices = Enumerable.Range(0, blank.Submeshes[0].Indices.Length / 3).Select(face => blank.Submeshes[0].Indices.AsSpan(3 * face, 3).ToArray())
                .Where(face => blank.Positions[face[0]].Y < 1.3f).SelectMany(face => face).ToArray();
            Refused("no face to open", () => Builder.Build("Hero", new[] { blank }, new RigSettings { openFace = true, bake = false }));
            // A field that stored settings lack is zero or null, if it is not left at its default.
            var (fresh, old) = (new RigSettings(), With(null));
            Check(!fresh.openFace && !fresh.splitHead && !fresh.replaceFullMesh && fresh.levels.Length == 0 && old.Pieces.Single().Submeshes[0].Slot == null, "old settings change the mesh");
            var settings = new RigSettings { levels = Levels };
            Check(settings.Copy().levels != Levels && settings.Copy().levels.SequenceEqual(Levels), "a copy shares its levels");
        }
    }
}
