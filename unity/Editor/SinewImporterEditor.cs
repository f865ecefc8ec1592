using System.Linq;
using Sinew.Core;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace Sinew.Importing
{
    /// <summary>The options and the report, and a preview of settings that have not been applied yet.</summary>
    [CustomEditor(typeof(SinewImporter)), CanEditMultipleObjects]
    sealed class SinewImporterEditor : ScriptedImporterEditor
    {
        static readonly (string Field, string Tooltip)[] Options =
        {
            (nameof(RigSettings.plan), "How the body is laid out."),
            (nameof(RigSettings.up), "The model's axis that points away from the floor."),
            (nameof(RigSettings.forward), "The model's axis that the character faces."),
            (nameof(RigSettings.names), "Whose names, hierarchy and bone axes the skeleton gets."),
            (nameof(RigSettings.avatar), "Auto is Humanoid where the character is one."),
            (nameof(RigSettings.twistBones), "Bones that share out the roll of arms and legs. Sinew Body drives them."),
            (nameof(RigSettings.attachments), "Bones for hair, capes, skirts, the jaw, eyes and shoulder plates."),
            (nameof(RigSettings.maxBones), "Zero sets no budget."),
            (nameof(RigSettings.influences), "The most bones that move one vertex, from 1 to 8."),
            (nameof(RigSettings.replaceRig), "Discard the skeleton and weights that the model has."),
            (nameof(RigSettings.face), "Add ARKit's 52 blendshapes. The artist's are kept and reused."),
            (nameof(RigSettings.openFace), "With Face: give painted eyes lids, and sealed lips a mouth. It changes the mesh."),
            (nameof(RigSettings.overwriteShapes), "Make ARKit's shapes again even where the model has them."),
            (nameof(RigSettings.shapeNormals), "Let the shapes turn normals. Toon normals are left alone."),
            (nameof(RigSettings.visemeShapes), "Add the 15 visemes as blendshapes. Sinew Face does not need them."),
            (nameof(RigSettings.levels), "Levels of detail to make, each with fewer triangles than the last. Zero influences keeps them all."),
            (nameof(RigSettings.replaceFullMesh), "The first of the Levels is LOD 0, and the full mesh is left out."),
            (nameof(RigSettings.splitHead), "Make the head a mesh of its own, so that the body has no blendshapes."),
            (nameof(RigSettings.bake), "Add a Sinew Body, for self-collision, springs and twist."),
        };

        Report report;
        Preview preview;
        PreviewHandles handles;
        ShapeSliders sliders;
        bool showEdits;

        SinewImporter Importer => (SinewImporter)target;

        public override void OnDisable()
        {
            ClosePreview();
            base.OnDisable();
        }

        public override void OnInspectorGUI()
        {
            serializedObject.Update();
            // A multiple selection shows no report, so this would otherwise go unsaid.
            if (Library.Problem != null && targets.Length > 1) EditorGUILayout.HelpBox(Library.Problem, MessageType.Error);
            foreach (var (field, tooltip) in Options)
            {
                var property = Setting(field);
                EditorGUILayout.PropertyField(property, new GUIContent(property.displayName, tooltip), true);
            }
            ClipOptions.Draw(serializedObject.FindProperty(nameof(SinewImporter.clips)), targets.Length == 1);
            if (targets.Length == 1) DrawSingle();
            serializedObject.ApplyModifiedProperties();
            ApplyRevertGUI();
        }

        SerializedProperty Setting(string field) => serializedObject.FindProperty($"{nameof(SinewImporter.settings)}.{field}");

        void DrawSingle()
        {
            showEdits = EditorGUILayout.Foldout(showEdits, "Edits (JSON)", true);
            if (showEdits)
            {
                var edits = Setting(nameof(RigSettings.edits));
                string text = EditorGUILayout.TextArea(edits.stringValue, GUILayout.MinHeight(60));
                if (text != edits.stringValue) edits.stringValue = text;
            }
            EditorGUILayout.Space();
            if (GUILayout.Button(preview == null ? "Preview and Edit in Scene View" : "Close Preview"))
            {
                if (preview == null) OpenPreview();
                else ClosePreview();
                serializedObject.ApplyModifiedProperties();
                GUIUtility.ExitGUI();
            }
            if (preview != null) DrawPreviewControls();
            if (Event.current.type == EventType.Layout) report = preview?.Report ?? ImportedReport();
            DrawReport();
        }

        Report ImportedReport()
        {
            var text = AssetDatabase.LoadAllAssetsAtPath(Importer.assetPath).OfType<TextAsset>().FirstOrDefault();
            return text != null ? JsonUtility.FromJson<Report>(text.text) : null;
        }

        void DrawReport()
        {
            if (report == null) return;
            if (report.summary != "") EditorGUILayout.HelpBox(report.summary, MessageType.None);
            foreach (string text in report.Texts(Severity.Error)) EditorGUILayout.HelpBox(text, MessageType.Error);
            foreach (string text in report.Texts(Severity.Warning)) EditorGUILayout.HelpBox(text, MessageType.Warning);
            if (report.Texts(Severity.Note).Any()) EditorGUILayout.HelpBox(string.Join("\n", report.Texts(Severity.Note)), MessageType.Info);
        }

        void DrawPreviewControls()
        {
            EditorGUI.ProgressBar(EditorGUILayout.GetControlRect(), preview.Share, preview.Stage);
            using (new EditorGUI.DisabledScope(!preview.IsBusy))
                if (GUILayout.Button("Cancel")) preview.Cancel();
            handles.DrawOptions();
            sliders?.Draw(false);
        }

        void OpenPreview()
        {
            preview = new Preview(Importer.assetPath, () => Importer.settings);
            handles = new PreviewHandles(preview, () => Importer.settings.edits, StoreEdits);
            handles.SelectionChanged += Repaint;
            preview.Progressed += Repaint;
            preview.Replaced += () => sliders = preview.Character.Rig.HasFace ? new ShapeSliders(preview.Character.Root) : null;
        }

        /// <summary>Going through the serialized object makes it a step of undo, and one that Apply and Revert know of.</summary>
        void StoreEdits(string text)
        {
            serializedObject.Update();
            Setting(nameof(RigSettings.edits)).stringValue = text;
            serializedObject.ApplyModifiedProperties();
            Repaint();
        }

        void ClosePreview()
        {
            handles?.Dispose();
            preview?.Dispose();
            (handles, preview, sliders) = (null, null, null);
        }
    }
}
