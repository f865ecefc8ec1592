using System;
using System.Threading;
using System.Threading.Tasks;
using Sinew.Core;
using UnityEngine;

namespace Sinew
{
    /// <summary>
    /// Rigs a mesh while the game runs. Call it on the main thread. It throws a <see cref="SinewException"/>, or an
    /// OperationCanceledException if it is cancelled or the game ends.
    /// </summary>
    public static class Rigger
    {
        /// <summary>Makes a character of the meshes under an object, in the same place. The object is left as it is.</summary>
        public static async Task<RiggedCharacter> RigAsync(GameObject model, RigSettings settings = null,
            IProgress<float> progress = null, CancellationToken cancel = default)
        {
            foreach (var renderer in model.GetComponentsInChildren<Renderer>(true)) RequireReadable(SourceModel.MeshOf(renderer));
            // It is rigged at its size in the world, but in its own axes.
            var (position, rotation) = (model.transform.position, model.transform.rotation);
            var source = new SourceModel(model, Matrix4x4.TRS(position, rotation, Vector3.one).inverse);
            return await RigAsync(model.name, source, position, rotation, settings, progress, cancel);
        }

        /// <summary>Makes a character of one mesh, where the mesh would be drawn with no transform.</summary>
        public static async Task<RiggedCharacter> RigAsync(Mesh mesh, Material[] materials, RigSettings settings = null,
            IProgress<float> progress = null, CancellationToken cancel = default)
        {
            RequireReadable(mesh);
            return await RigAsync("Character", new SourceModel(mesh, materials), Vector3.zero, Quaternion.identity, settings, progress, cancel);
        }

        /// <summary>A running game would otherwise log an error for each array that is read. The editor may read any mesh.</summary>
        static void RequireReadable(Mesh mesh)
        {
            if (Application.isPlaying && mesh != null && !mesh.isReadable) throw SourceModel.Unreadable(mesh);
        }

        static async Task<RiggedCharacter> RigAsync(string name, SourceModel source, Vector3 position, Quaternion rotation,
            RigSettings settings, IProgress<float> progress, CancellationToken cancel)
        {
            using var linked = CancellationTokenSource.CreateLinkedTokenSource(cancel, Application.isPlaying ? Application.exitCancellationToken : default);
            var (token, frozen) = (linked.Token, settings?.Copy() ?? new RigSettings());
            source.ReadPaint(frozen);
            // One core is left to the game.
            int threads = Math.Max(1, Environment.ProcessorCount - 1);
            var rig = await Task.Run(() => Builder.Build(name, source.Pieces, frozen, (share, _) => progress?.Report(share), token, Math.Min(threads, 256)), token);
            token.ThrowIfCancellationRequested();
            if (frozen.openFace) source.ReportUnread(rig.Report);
            var character = new RiggedCharacter(name, source, rig);
            var place = rig.ToModel.ToUnity();
            character.Root.transform.SetPositionAndRotation(position + rotation * place.GetPosition(), rotation * place.rotation);
            return character;
        }
    }
}
