using System;
using System.IO;
using System.Linq;
using System.Threading;
using Sinew.Core;
using Sinew.Native;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace Sinew.Importing
{
    /// <summary>
    /// Makes a character of what another importer made of a model. So it claims no model's extension, and the meshes
    /// and materials are those of Unity's own importer, glTFast or UniVRM.
    /// </summary>
    [ScriptedImporter(Version, RigFile.Extension, AfterModels, AllowCaching = true)]
    public sealed class SinewImporter : ScriptedImporter
    {
        /// <summary>Raise it when the C# gives another result. The library is a dependency of its own.</summary>
        const int Version = 3;

        const int AfterModels = 100;
        const string Plugins = "Packages/com.sinew.rigging/Runtime/Plugins/x86_64/";
        internal static readonly string[] Libraries = { Plugins + "sinew.dll", Plugins + "libsinew.so" };

        /// <summary>The libraries as they were when the editor started. It goes on running one that has been replaced.</summary>
        internal const string LibraryDependency = "com.sinew.rigging/library";

        /// <summary>It differs in each run of each editor, so a result that depends on it is never taken from a cache.</summary>
        internal const string SessionDependency = "com.sinew.rigging/session";

        /// <summary>Unity's own, which changes with the render pipeline.</summary>
        const string PipelineDependency = "srp/default-shader";

        public RigSettings settings = new();
        public ClipSettings clips = new();

        public override void OnImportAsset(AssetImportContext context)
        {
            context.DependsOnCustomDependency(LibraryDependency);
            foreach (string file in Libraries) context.DependsOnSourceAsset(file);
            // The same files may load on the next run, or on a teammate's machine.
            if (!Library.CanRig) context.DependsOnCustomDependency(SessionDependency);
            if (settings.face && settings.openFace) context.DependsOnCustomDependency(PipelineDependency);
            var report = new Report();
            SourceModel source = null;
            try
            {
                context.DependsOnArtifact(new GUID(RigFile.Read(File.ReadAllText(FileUtil.GetPhysicalPath(context.assetPath)))));
                foreach (var (file, isImported) in OtherFiles(ModelPath(context.assetPath)))
                {
                    if (isImported) context.DependsOnArtifact(file);
                    else context.DependsOnSourceAsset(file);
                }
                foreach (string asset in clips.retarget.Select(own => own.asset).Concat(clips.follow.Select(own => own.asset))) DependOn(context, asset);
                Library.RequireRigging();
                string name = Path.GetFileNameWithoutExtension(context.assetPath);
                source = ReadModel(context.assetPath);
                source.ReadPaint(settings, FromFile);
                // A machine with a GPU would do better.
                if (source.UnreadTextures.Count > 0 && settings.openFace) context.DependsOnCustomDependency(SessionDependency);
                var rig = WithProgress($"Rigging {name}", (progress, cancel) => Builder.Build(name, source.Pieces, settings, progress, cancel));
                var made = WithProgress($"Animating {name}", (progress, cancel) => new ClipImport(rig, clips, FileOf, progress, cancel));
                if (made.LackedFfmpeg) context.DependsOnCustomDependency(SessionDependency);
                var character = new RiggedCharacter(name, source, rig);
                context.AddObjectToAsset("character", character.Root);
                context.SetMainObject(character.Root);
                foreach (var (id, asset) in character.Assets) context.AddObjectToAsset(id, asset);
                foreach (var (id, clip) in made.Clips) context.AddObjectToAsset(id, AnimatorClip.Create(character, clip));
                report = character.Rig.Report;
            }
            catch (SinewException error)
            {
                report.Add(Severity.Error, error.Message);
            }
            catch (OperationCanceledException)
            {
                // This result is not the input's.
                context.DependsOnCustomDependency(SessionDependency);
                report.Add(Severity.Error, "Rigging was cancelled. Choose Reimport to try again.");
            }
            if (settings.openFace) source?.ReportUnread(report);
            foreach (string text in report.Texts(Severity.Error)) context.LogImportError($"{context.assetPath}: {text}");
            foreach (string text in report.Texts(Severity.Warning)) context.LogImportWarning($"{context.assetPath}: {text}");
            var stored = new TextAsset(JsonUtility.ToJson(report)) { name = "Report" };
            context.AddObjectToAsset("report", stored);
            if (context.mainObject == null) context.SetMainObject(stored);
            else stored.hideFlags = HideFlags.HideInHierarchy;
        }

        /// <summary>Unity calls it before an import, to import the model first.</summary>
        static string[] GatherDependenciesFromSourceFile(string path) => ModelPath(path) is { Length: > 0 } model ? new[] { model } : Array.Empty<string>();

        /// <summary>The path of a .sinewrig file's model. It is empty if the model is gone or the file is damaged.</summary>
        internal static string ModelPath(string path)
        {
            try
            {
                return AssetDatabase.GUIDToAssetPath(RigFile.Read(File.ReadAllText(FileUtil.GetPhysicalPath(path))));
            }
            catch (Exception error) when (error is SinewException || error is IOException)
            {
                return "";
            }
        }

        /// <summary>Where the meshes, materials and textures are that a model only refers to. Materials' names guide the rig, and their paint the face.</summary>
        internal static (string File, bool IsImported)[] OtherFiles(string model)
        {
            var root = model == "" ? null : AssetDatabase.LoadAssetAtPath<GameObject>(model);
            if (root == null) return Array.Empty<(string, bool)>();
            var materials = root.GetComponentsInChildren<Renderer>(true).SelectMany(renderer => renderer.sharedMaterials).ToArray();
            return root.GetComponentsInChildren<MeshFilter>(true).Select(filter => (UnityEngine.Object)filter.sharedMesh)
                .Concat(root.GetComponentsInChildren<SkinnedMeshRenderer>(true).Select(renderer => renderer.sharedMesh))
                .Concat(materials).Concat(materials.Select(SourceModel.BaseTexture))
                .Where(asset => asset != null).Select(asset => (File: AssetDatabase.GetAssetPath(asset), IsImported: asset is not Material))
                .Where(own => own.File != model && IsInProject(own.File)).Distinct().ToArray();
        }

        /// <summary>Unity's built-in meshes and materials are not.</summary>
        static bool IsInProject(string path) => path.StartsWith("Assets/", StringComparison.Ordinal) || path.StartsWith("Packages/", StringComparison.Ordinal);

        internal static SourceModel ReadModel(string path)
        {
            string model = ModelPath(path);
            if (model == "" || !File.Exists(FileUtil.GetPhysicalPath(model)))
                throw new SinewException(SinewStatus.Io, "Its model is missing. Restore the model with its .meta file, or delete this file.");
            var root = AssetDatabase.LoadAssetAtPath<GameObject>(model);
            if (root == null)
                throw new SinewException(SinewStatus.InvalidInput, $"Unity made no model of {model}. A GLB needs glTFast (com.unity.cloud.gltfast) or UniVRM.");
            // The root's own turn and scale count: they hold an FBX's axes and units.
            return new SourceModel(root, Matrix4x4.identity);
        }

        /// <summary>A PNG or JPEG as it was saved: with no compression's blocks, and the same on a machine that has no GPU.</summary>
        internal static Texture2D FromFile(Texture texture)
        {
            string path = AssetDatabase.GetAssetPath(texture);
            if (Path.GetExtension(path).ToLowerInvariant() is not (".png" or ".jpg" or ".jpeg")) return null;
            var copy = new Texture2D(1, 1, TextureFormat.RGBA32, true);
            if (copy.LoadImage(File.ReadAllBytes(FileUtil.GetPhysicalPath(path)))) return copy;
            DestroyImmediate(copy);
            return null;
        }

        /// <summary>Where an asset is on disk, or nothing if it is gone.</summary>
        static string FileOf(string guid) => AssetDatabase.GUIDToAssetPath(guid) is { Length: > 0 } path ? FileUtil.GetPhysicalPath(path) : "";

        /// <summary>The library reads a clip file or a video itself, so what Unity made of it does not matter.</summary>
        static void DependOn(AssetImportContext context, string guid)
        {
            if (!RigFile.IsGuid(guid)) return;
            // The GUID notices an asset that comes back, and the path one that is renamed.
            context.DependsOnSourceAsset(new GUID(guid));
            string path = AssetDatabase.GUIDToAssetPath(guid);
            if (path == "") return;
            context.DependsOnSourceAsset(path);
            foreach (string file in ClipImport.Companions(FileOf(guid))) context.DependsOnSourceAsset(path.Substring(0, path.LastIndexOf('/') + 1) + file);
        }

        static T WithProgress<T>(string title, Func<Action<float, string>, CancellationToken, T> work)
        {
            if (Application.isBatchMode || AssetDatabase.IsAssetImportWorkerProcess()) return work(null, default);
            using var cancel = new CancellationTokenSource();
            try
            {
                return work((share, stage) =>
                {
                    if (EditorUtility.DisplayCancelableProgressBar(title, stage, share)) cancel.Cancel();
                }, cancel.Token);
            }
            finally
            {
                EditorUtility.ClearProgressBar();
            }
        }
    }
}
