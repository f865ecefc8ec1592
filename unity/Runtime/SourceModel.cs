using System;
using System.Collections.Generic;
using System.Linq;
using Sinew.Core;
using Sinew.Native;
using UnityEngine;
using UnityEngine.Rendering;
using N = System.Numerics;

namespace Sinew
{
    /// <summary>A copy of a model's meshes, which stays valid if the model is destroyed. Make it on the main thread.</summary>
    public sealed class SourceModel
    {
        const int UvChannels = 8;

        /// <summary>The longest side at which a texture is read: to find a face in it, and to copy its eyes.</summary>
        const int SideToFind = 2048, SideToOpen = 4096;

        /// <summary>What passes through rigging unchanged.</summary>
        internal sealed class Look
        {
            public Material[] Materials;
            public MeshTopology[] Topologies;
            public bool ByteColours, Shown = true, ReceivesShadows = true;
            public ShadowCastingMode Shadows = ShadowCastingMode.On;
            public int Layer;
            public readonly int[] UvDimensions = new int[UvChannels];
        }

        internal readonly List<Look> Looks = new();
        internal readonly List<(float Height, float Fade, int[] Pieces)> Lods = new();
        internal readonly LODFadeMode FadeMode;
        internal readonly bool AnimatesFade;
        readonly List<Piece> pieces = new();
        int paintedSide;

        /// <param name="toModel">From the world to the space that it is rigged in, which is also that of edits.</param>
        public SourceModel(GameObject root, Matrix4x4 toModel)
        {
            var renderers = root.GetComponentsInChildren<Renderer>(true).Where(renderer => MeshOf(renderer) != null).ToList();
            var skins = new List<OldSkin>();
            foreach (var renderer in renderers)
            {
                var skinned = renderer as SkinnedMeshRenderer;
                var (piece, look) = Add(MeshOf(renderer), renderer.sharedMaterials, skinned);
                piece.Name = renderer.name;
                piece.ToModel = (toModel * renderer.transform.localToWorldMatrix).ToCore();
                if (skinned != null && piece.WasSkinned) skins.Add(ReadSkin(skinned, piece, toModel));
                (look.Shadows, look.ReceivesShadows, look.Layer) = (renderer.shadowCastingMode, renderer.receiveShadows, renderer.gameObject.layer);
                look.Shown = renderer.enabled;
                for (var above = renderer.transform; above != root.transform; above = above.parent) look.Shown &= above.gameObject.activeSelf;
            }
            OldSkin.Place(skins);

            var groups = root.GetComponentsInChildren<LODGroup>(true);
            if (groups.Length > 1)
                throw new SinewException(SinewStatus.InvalidInput, $"{root.name} has {groups.Length} LOD Groups, and a character can have one.");
            if (groups.Length == 1)
            {
                (FadeMode, AnimatesFade) = (groups[0].fadeMode, groups[0].animateCrossFading);
                foreach (var lod in groups[0].GetLODs())
                    Lods.Add((lod.screenRelativeTransitionHeight, lod.fadeTransitionWidth,
                        lod.renderers.Select(renderer => renderers.IndexOf(renderer)).Where(piece => piece >= 0).ToArray()));
            }
            else Lods.AddRange(LodNames.Levels(pieces).Select(level => (level.Height, 0f, level.Pieces)));
            // A mesh that is in several levels is rigged with the finest.
            for (int level = Lods.Count - 1; level >= 0; level--)
                foreach (int piece in Lods[level].Pieces) pieces[piece].Lod = level;
        }

        public SourceModel(Mesh mesh, Material[] materials) => Add(mesh, materials ?? Array.Empty<Material>(), null);

        public IReadOnlyList<Piece> Pieces => pieces;

        /// <summary>The names of the textures that <see cref="ReadPaint"/> could not read, for want of a GPU.</summary>
        public IReadOnlyList<string> UnreadTextures { get; private set; } = Array.Empty<string>();

        /// <summary>Says which textures were not read, since a painted face is missed without them.</summary>
        public void ReportUnread(Report report)
        {
            foreach (string name in UnreadTextures)
                report.Add(Severity.Warning, $"The texture {name} cannot be read without a GPU, so a face that is painted on it is not found. Turn on its Read/Write, and turn off its compression.");
        }

        /// <summary>The texture in which a painted face would be found, or null.</summary>
        public static Texture BaseTexture(Material material) => Paints.TextureOf(material);

        /// <summary>Reads the materials' base colours, if these settings need them and they have not been read yet.</summary>
        /// <param name="original">Gives a new, readable copy of a texture, or null to have it read from the GPU.</param>
        public void ReadPaint(RigSettings settings, Func<Texture, Texture2D> original = null)
        {
            int side = !settings.face ? 0 : settings.openFace ? SideToOpen : SideToFind;
            if (side <= paintedSide) return;
            var paints = new Paints(paintedSide = side, original);
            for (int piece = 0; piece < pieces.Count; piece++)
                foreach (var (submesh, material) in pieces[piece].Submeshes.Zip(Looks[piece].Materials, (submesh, material) => (submesh, material)))
                    submesh.Paint = paints.Read(material);
            UnreadTextures = paints.Unread.Select(texture => texture.name).ToArray();
        }

        internal static SinewException Unreadable(Mesh mesh) =>
            new(SinewStatus.InvalidInput, $"The mesh {mesh.name} cannot be read. Turn on Read/Write in its import settings.");

        internal static Mesh MeshOf(Renderer renderer) =>
            renderer is SkinnedMeshRenderer skinned ? skinned.sharedMesh
            : renderer is MeshRenderer && renderer.TryGetComponent(out MeshFilter filter) ? filter.sharedMesh : null;

        (Piece, Look) Add(Mesh mesh, Material[] materials, SkinnedMeshRenderer skinned)
        {
            var submeshes = Enumerable.Range(0, mesh.subMeshCount).ToArray();
            var look = new Look
            {
                Materials = materials,
                Topologies = Array.ConvertAll(submeshes, mesh.GetTopology),
                ByteColours = mesh.HasVertexAttribute(VertexAttribute.Color) && mesh.GetVertexAttributeFormat(VertexAttribute.Color) == VertexAttributeFormat.UNorm8,
            };
            var uvs = new Dictionary<int, N.Vector4[]>();
            for (int channel = 0; channel < UvChannels; channel++)
            {
                if (!mesh.HasVertexAttribute(VertexAttribute.TexCoord0 + channel)) continue;
                var values = new List<Vector4>();
                mesh.GetUVs(channel, values);
                uvs[channel] = values.Select(uv => uv.ToCore()).ToArray();
                look.UvDimensions[channel] = mesh.GetVertexAttributeDimension(VertexAttribute.TexCoord0 + channel);
            }
            var piece = new Piece
            {
                Name = mesh.name,
                WasSkinned = mesh.bindposes.Length > 0,
                Positions = mesh.vertices.AsCore().ToArray(),
                Normals = mesh.normals.AsCore().ToArray(),
                Tangents = Array.ConvertAll(mesh.tangents, tangent => tangent.ToCore()),
                Colours = Array.ConvertAll(mesh.colors, colour => new N.Vector4(colour.r, colour.g, colour.b, colour.a)),
                Uvs = uvs,
                Submeshes = Array.ConvertAll(submeshes, submesh => new Submesh
                {
                    Material = submesh < materials.Length && materials[submesh] != null ? materials[submesh].name : "",
                    Indices = mesh.GetIndices(submesh),
                    Corners = look.Topologies[submesh] switch { MeshTopology.Triangles => 3, MeshTopology.Quads => 4, _ => 0 },
                }),
            };
            // The editor may read any mesh, but a running game gets empty arrays.
            if (piece.Positions.Length != mesh.vertexCount) throw Unreadable(mesh);
            ReadShapes(mesh, skinned, piece);
            pieces.Add(piece);
            Looks.Add(look);
            return (piece, look);
        }

        static OldSkin ReadSkin(SkinnedMeshRenderer skinned, Piece piece, Matrix4x4 toModel)
        {
            var (skin, bones, bindposes) = (new OldSkin { Piece = piece }, skinned.bones, skinned.sharedMesh.bindposes);
            foreach (int bone in skinned.sharedMesh.boneWeights.Where(own => own.weight0 > 0).Select(own => own.boneIndex0).Distinct())
            {
                // An optimised hierarchy has no bones, and its mesh stays on its node.
                if (bone >= bones.Length || bone >= bindposes.Length || bones[bone] == null) continue;
                int depth = 0;
                for (var above = bones[bone].parent; above != null; above = above.parent) depth++;
                skin.Bones.Add((bones[bone], depth, bindposes[bone].ToCore(), (toModel * bones[bone].localToWorldMatrix).ToCore()));
            }
            return skin;
        }

        static void ReadShapes(Mesh mesh, SkinnedMeshRenderer skinned, Piece piece)
        {
            int count = mesh.blendShapeCount > 0 ? mesh.vertexCount : 0;
            var (positions, normals, tangents) = (new Vector3[count], new Vector3[count], new Vector3[count]);
            for (int shape = 0; shape < mesh.blendShapeCount; shape++)
            {
                var frames = new ShapeFrame[mesh.GetBlendShapeFrameCount(shape)];
                float full = FaceShapes.FullWeight(mesh, shape);
                for (int frame = 0; frame < frames.Length; frame++)
                {
                    mesh.GetBlendShapeFrameVertices(shape, frame, positions, normals, tangents);
                    frames[frame] = ShapeFrame.FromDense(mesh.GetBlendShapeFrameWeight(shape, frame) / full, positions.AsCore(), normals.AsCore(), tangents.AsCore());
                }
                piece.Shapes.Add(new Blendshape(mesh.GetBlendShapeName(shape), frames, skinned != null ? skinned.GetBlendShapeWeight(shape) / full : 0));
            }
        }
    }
}
