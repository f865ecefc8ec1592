using System;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Sinew.Core;
using UnityEditor;
using UnityEngine;

namespace Sinew.Importing
{
    /// <summary>A character at the scene's origin that is never saved. It is rigged again, in the background, when the settings or the model change.</summary>
    sealed class Preview : IDisposable
    {
        const double Debounce = 0.3;
        readonly string path;
        readonly Func<RigSettings> settings;
        SourceModel source;
        (string File, Hash128 Hash)[] read = Array.Empty<(string, Hash128)>();
        Run run;
        string seen;
        double startAt = double.PositiveInfinity;

        sealed class Run
        {
            public readonly CancellationTokenSource Cancel = new();
            public Task<Rig> Task;
            public volatile float Share;
            public volatile string Stage = "";
        }

        public Preview(string path, Func<RigSettings> settings)
        {
            (this.path, this.settings) = (path, settings);
            EditorApplication.update += Update;
        }

        public event Action Progressed, Replaced;

        /// <summary>The last one that worked, or null.</summary>
        public RiggedCharacter Character { get; private set; }

        public Report Report { get; private set; }
        public bool IsBusy => run != null;
        public float Share => run?.Share ?? 0;
        public string Stage => run?.Stage ?? "";
        string Name => Path.GetFileNameWithoutExtension(path);

        public void Cancel()
        {
            run?.Cancel.Cancel();
            run = null;
        }

        public void Dispose()
        {
            EditorApplication.update -= Update;
            Cancel();
            Character?.DestroyImmediate();
            SceneView.RepaintAll();
        }

        void Update()
        {
            if (read.Any(own => AssetDatabase.GetAssetDependencyHash(own.File) != own.Hash))
            {
                // A run's result fits only the meshes that it started from.
                Cancel();
                (source, read, seen) = (null, Array.Empty<(string, Hash128)>(), null);
            }
            // Comparing the settings catches undo and Revert as well as typing.
            string now = JsonUtility.ToJson(settings());
            if (now != seen) (seen, startAt) = (now, EditorApplication.timeSinceStartup + Debounce);
            bool due = EditorApplication.timeSinceStartup >= startAt;
            if (!due && run == null) return;
            try
            {
                if (due) Start();
                // Handles are not swapped in the middle of a drag.
                else if (run.Task.IsCompleted && GUIUtility.hotControl == 0) Finish();
            }
            catch (SinewException error)
            {
                Report = new Report();
                Report.Add(Severity.Error, error.Message);
            }
            catch (OperationCanceledException)
            {
                // Scripts are about to reload.
            }
            Progressed?.Invoke();
        }

        void Start()
        {
            Cancel();
            startAt = double.PositiveInfinity;
            source ??= Read();
            source.ReadPaint(settings(), SinewImporter.FromFile);
            var (own, frozen, name, pieces) = (new Run(), settings().Copy(), Name, source.Pieces);
            frozen.bake = false;
            own.Task = Task.Run(() => Builder.Build(name, pieces, frozen, (share, stage) => (own.Share, own.Stage) = (share, stage), own.Cancel.Token));
            run = own;
        }

        SourceModel Read()
        {
            string model = SinewImporter.ModelPath(path);
            read = SinewImporter.OtherFiles(model).Select(own => own.File).Append(model).Where(file => file != "")
                .Select(file => (file, AssetDatabase.GetAssetDependencyHash(file))).ToArray();
            return SinewImporter.ReadModel(path);
        }

        void Finish()
        {
            var task = run.Task;
            run = null;
            var made = new RiggedCharacter(Name, source, task.GetAwaiter().GetResult());
            foreach (var own in made.Root.GetComponentsInChildren<Transform>()) own.gameObject.hideFlags = HideFlags.HideAndDontSave;
            foreach (var (_, asset) in made.Assets) asset.hideFlags = HideFlags.HideAndDontSave;
            if (Character == null && SceneView.lastActiveSceneView != null)
            {
                var (min, max) = made.Rig.Bounds();
                SceneView.lastActiveSceneView.Frame(new Bounds(((min + max) / 2).ToUnity(), (max - min).ToUnity()), false);
            }
            Character?.DestroyImmediate();
            (Character, Report) = (made, made.Rig.Report);
            Replaced?.Invoke();
            SceneView.RepaintAll();
        }
    }
}
