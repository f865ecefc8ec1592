using System;
using System.Collections.Generic;
using System.Linq;
using Sinew.Core;
using Sinew.Native;
using Unity.Collections;
using UnityEngine;
using UnityEngine.Rendering;
using Joint = Sinew.Core.Joint;
using Object = UnityEngine.Object;

namespace Sinew
{
    /// <summary>A <see cref="Core.Rig"/> as Unity's objects. Make it on the main thread.</summary>
    public sealed class RiggedCharacter
    {
        const float FullWeight = 100;

        public readonly Rig Rig;
        public readonly GameObject Root;

        /// <summary>One for each of the rig's pieces.</summary>
        public readonly SkinnedMeshRenderer[] Renderers;

        /// <summary>The meshes, the Avatar, the baked data and an opened face's materials, under names that stay the same from import to import.</summary>
        public readonly List<(string Id, Object Asset)> Assets = new();

        readonly Dictionary<string, Material> materials = new();

        /// <param name="name">The name that the rig was built with.</param>
        public RiggedCharacter(string name, SourceModel source, Rig rig)
        {
            (Rig, Root) = (rig, new GameObject(name));
            try
            {
                var bones = new Transform[rig.Joints.Length];
                for (int index = 0; index < bones.Length; index++)
                    bones[index] = Child(rig.Joints[index].Name, rig.Joints[index].Parent < 0 ? Root.transform : bones[rig.Joints[index].Parent]);
                Pose(bones, joint => (joint.LocalPosition, joint.LocalRotation));
                var bounds = new Bounds(Vector3.zero, Vector3.one * (2 * rig.Reach()));
                Renderers = rig.Pieces.Select(piece => Skin(piece, source.Looks[piece.Source], bones, bounds)).ToArray();
                GroupLods(source);
                var avatar = Keep("avatar", $"{name}Avatar", rig.IsHumanoid ? HumanAvatar(bones) : AvatarBuilder.BuildGenericAvatar(Root, ""));
                if (!avatar.isValid)
                    throw new SinewException(SinewStatus.Internal, "Unity refused the Avatar, and its Console says why. Setting Avatar to Generic may help.");
                Root.AddComponent<Animator>().avatar = avatar;
                if (rig.HasFace) Root.AddComponent<SinewFace>();
                if (rig.Blob != null) Root.AddComponent<SinewBody>().Bind(Keep("data", $"{name}Data", SinewData.Create(rig.Blob)), bones);
            }
            catch
            {
                DestroyImmediate();
                throw;
            }
        }

        /// <summary>Destroys the character and its assets, which any copies of it use too.</summary>
        public void Destroy() => Release(Object.Destroy);

        /// <summary>The same, for editor code.</summary>
        public void DestroyImmediate() => Release(Object.DestroyImmediate);

        void Release(Action<Object> destroy)
        {
            foreach (var own in Assets.Select(entry => entry.Asset).Prepend(Root))
                if (own != null) destroy(own);
        }

        T Keep<T>(string id, string name, T asset) where T : Object
        {
            asset.name = name;
            Assets.Add((id, asset));
            return asset;
        }

        static Transform Child(string name, Transform parent)
        {
            var child = new GameObject(name).transform;
            child.SetParent(parent, false);
            return child;
        }

        void Pose(Transform[] bones, Func<Joint, (System.Numerics.Vector3, System.Numerics.Quaternion)> local)
        {
            for (int index = 0; index < bones.Length; index++)
            {
                var (position, rotation) = local(Rig.Joints[index]);
                bones[index].SetLocalPositionAndRotation(position.ToUnity(), rotation.ToUnity());
            }
        }

        SkinnedMeshRenderer Skin(Piece piece, SourceModel.Look look, Transform[] bones, Bounds bounds)
        {
            var renderer = Child(piece.Name, Root.transform).gameObject.AddComponent<SkinnedMeshRenderer>();
            var mesh = Keep($"mesh/{piece.Name}", piece.Name, new Mesh());
            Fill(mesh, piece, look);
            renderer.sharedMesh = mesh;
            renderer.bones = bones;
            renderer.rootBone = bones[Rig.Hips];
            renderer.localBounds = bounds;
            renderer.sharedMaterials = MaterialsOf(piece, look);
            (renderer.enabled, renderer.shadowCastingMode, renderer.receiveShadows) = (look.Shown, look.Shadows, look.ReceivesShadows);
            renderer.gameObject.layer = look.Layer;
            for (int shape = 0; shape < piece.Shapes.Count; shape++) renderer.SetBlendShapeWeight(shape, piece.Shapes[shape].Rest * FullWeight);
            return renderer;
        }

        Material[] MaterialsOf(Piece piece, SourceModel.Look look)
        {
            if (piece.Submeshes.All(submesh => submesh.Slot == null)) return look.Materials;
            return Array.ConvertAll(piece.Submeshes, submesh =>
            {
                var own = look.Materials.ElementAtOrDefault(submesh.Slot.Value);
                if (!submesh.IsNew) return own;
                // The model's own LODs are opened one by one, so each has eyes of its own.
                string name = submesh.Paint.Texture != null && !Rig.MadeLods && piece.Lod > 0 ? $"{submesh.Material} LOD{piece.Lod}" : submesh.Material;
                if (materials.TryGetValue(name, out var made)) return made;
                var texture = submesh.Paint.Texture == null ? null : Keep($"texture/{name}", name, Paints.MakeTexture(submesh.Paint.Texture));
                return materials[name] = Keep($"material/{name}", name, Paints.MakeMaterial(submesh.Paint, texture, own));
            });
        }

        void Fill(Mesh mesh, Piece piece, SourceModel.Look look)
        {
            int count = piece.Positions.Length;
            if (count == 0) return;
            mesh.indexFormat = count > ushort.MaxValue ? IndexFormat.UInt32 : IndexFormat.UInt16;
            mesh.vertices = Array.ConvertAll(piece.Positions, position => position.ToUnity());
            if (piece.Normals.Length > 0) mesh.normals = Array.ConvertAll(piece.Normals, normal => normal.ToUnity());
            if (piece.Tangents.Length > 0) mesh.tangents = Array.ConvertAll(piece.Tangents, tangent => tangent.ToUnity());
            var colours = Array.ConvertAll(piece.Colours, colour => new Color(colour.X, colour.Y, colour.Z, colour.W));
            if (look.ByteColours) mesh.colors32 = Array.ConvertAll(colours, colour => (Color32)colour);
            else if (colours.Length > 0) mesh.colors = colours;
            foreach (int channel in piece.Uvs.Keys.OrderBy(channel => channel))
            {
                var (dimension, values) = (look.UvDimensions[channel], piece.Uvs[channel].Select(uv => uv.ToUnity()).ToList());
                if (dimension <= 2) mesh.SetUVs(channel, values.ConvertAll(uv => (Vector2)uv));
                else if (dimension == 3) mesh.SetUVs(channel, values.ConvertAll(uv => (Vector3)uv));
                else mesh.SetUVs(channel, values);
            }
            mesh.subMeshCount = piece.Submeshes.Length;
            for (int submesh = 0; submesh < piece.Submeshes.Length; submesh++)
                mesh.SetIndices(piece.Submeshes[submesh].Indices, piece.Submeshes[submesh].Slot == null ? look.Topologies[submesh] : MeshTopology.Triangles, submesh);
            if (piece.Uvs.Count > 0) mesh.RecalculateUVDistributionMetrics();

            mesh.bindposes = Array.ConvertAll(Rig.Joints, joint => joint.BindPose.ToUnity());
            var influences = Array.ConvertAll(piece.Weights, own => new BoneWeight1 { boneIndex = own.Bone, weight = own.Weight });
            using (var counts = new NativeArray<byte>(piece.WeightCounts, Allocator.Persistent))
            using (var weights = new NativeArray<BoneWeight1>(influences, Allocator.Persistent))
                mesh.SetBoneWeights(counts, weights);

            if (piece.Shapes.Count == 0) return;
            var (positions, normals, tangents) = (new Vector3[count], new Vector3[count], new Vector3[count]);
            foreach (var shape in piece.Shapes)
                foreach (var frame in shape.Frames)
                {
                    frame.ToDense(frame.Positions, positions.AsCore());
                    frame.ToDense(frame.Normals, normals.AsCore());
                    frame.ToDense(frame.Tangents, tangents.AsCore());
                    mesh.AddBlendShapeFrame(shape.Name, frame.Share * FullWeight, positions, normals, tangents);
                }
        }

        void GroupLods(SourceModel source)
        {
            int[] MadeOf(int[] sources) => Enumerable.Range(0, Renderers.Length).Where(piece => sources.Contains(Rig.Pieces[piece].Source)).ToArray();
            var lods = Rig.MadeLods ? Rig.Lods().Select(lod => (lod.Height, Fade: 0f, lod.Pieces)).ToList()
                : source.Lods.ConvertAll(lod => (lod.Height, lod.Fade, Pieces: MadeOf(lod.Pieces)));
            if (lods.Count == 0) return;
            var group = Root.AddComponent<LODGroup>();
            (group.fadeMode, group.animateCrossFading) = (source.FadeMode, source.AnimatesFade);
            group.SetLODs(lods.Select(lod =>
                new LOD(lod.Height, lod.Pieces.Select(piece => (Renderer)Renderers[piece]).ToArray()) { fadeTransitionWidth = lod.Fade }).ToArray());
            // The renderers' bounds hold every pose. Measured from them, the levels would switch later than the model's.
            var (min, max) = Rig.Bounds();
            group.localReferencePoint = ((min + max) / 2).ToUnity();
            group.size = Math.Max(max.X - min.X, Math.Max(max.Y - min.Y, max.Z - min.Z));
        }

        /// <summary>The Avatar is built in the T-pose. The bones then go back to the pose that the mesh was modelled in.</summary>
        Avatar HumanAvatar(Transform[] bones)
        {
            var traits = HumanTrait.BoneName.ToDictionary(name => name.Replace(" ", ""));
            Pose(bones, joint => (joint.TPosition, joint.TRotation));
            var avatar = AvatarBuilder.BuildHumanAvatar(Root, new HumanDescription
            {
                skeleton = Array.ConvertAll(Root.GetComponentsInChildren<Transform>(), own =>
                    new SkeletonBone { name = own.name, position = own.localPosition, rotation = own.localRotation, scale = own.localScale }),
                human = Rig.Joints.Where(joint => joint.HumanBone != null).Select(joint =>
                    new HumanBone { boneName = joint.Name, humanName = traits[joint.HumanBone], limit = new HumanLimit { useDefaultValues = true } }).ToArray(),
                upperArmTwist = 0.5f,
                lowerArmTwist = 0.5f,
                upperLegTwist = 0.5f,
                lowerLegTwist = 0.5f,
                armStretch = 0.05f,
                legStretch = 0.05f,
            });
            Pose(bones, joint => (joint.LocalPosition, joint.LocalRotation));
            return avatar;
        }
    }
}
