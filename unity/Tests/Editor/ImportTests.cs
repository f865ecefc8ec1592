using System.IO;
using System.Linq;
using NUnit.Framework;
using Sinew.Core;
using Sinew.Importing;
using UnityEditor;
using UnityEngine;

namespace Sinew.Tests
{
    public sealed class ImportTests : Fixture
    {
        GameObject instance;

        GameObject Instance => instance != null ? instance : instance = Object.Instantiate(Prefab);

        [TearDown]
        public void DestroyInstance()
        {
            if (instance != null) Object.DestroyImmediate(instance);
        }

        [Test]
        public void TheAvatarIsAValidHumanoidInATPoseWithNoJaw()
        {
            var avatar = Prefab.GetComponent<Animator>().avatar;
            Assert.IsTrue(avatar.isValid && avatar.isHuman, "the Avatar is not a valid Humanoid");
            Assert.IsTrue(avatar.humanDescription.human.All(bone => bone.humanName != "Jaw"), "the jaw is mapped");
            foreach (var bone in avatar.humanDescription.skeleton.Skip(1)) Bone(Instance, bone.name).SetLocalPositionAndRotation(bone.position, bone.rotation);
            var arm = (Bone(Instance, "LeftHand").position - Bone(Instance, "LeftUpperArm").position).normalized;
            Assert.AreEqual(-1, arm.x, 1e-3);
        }

        [Test]
        public void EveryMeshKeepsItsVerticesAndMaterials()
        {
            var sources = AssetDatabase.LoadAssetAtPath<GameObject>(Model).GetComponentsInChildren<MeshRenderer>();
            var skins = Instance.GetComponentsInChildren<SkinnedMeshRenderer>();
            Assert.AreEqual(sources.Length, skins.Length);
            foreach (var (source, skin) in sources.Zip(skins, (source, skin) => (source, skin)))
            {
                Assert.AreEqual(source.sharedMaterials, skin.sharedMaterials);
                Assert.IsTrue(skin.localBounds.size.x > 1.5f, "the bounds were not saved in the prefab");
                var skinned = new Mesh();
                skin.BakeMesh(skinned);
                Vector3[] before = source.gameObject.GetComponent<MeshFilter>().sharedMesh.vertices, after = skinned.vertices;
                Object.DestroyImmediate(skinned);
                Assert.AreEqual(before.Length, after.Length);
                Assert.AreEqual(0, before.Zip(after, Vector3.Distance).Max(), 1e-3);
            }
        }

        [Test]
        public void ATakeBecomesAClipThatOpensTheJaw()
        {
            var shapes = new FaceShapes(Instance);
            Assert.IsTrue(shapes.Targets.All(targets => targets.Count > 0), "a shape is missing");
            string csv = Path.GetTempFileName(), header = string.Join(",", FaceMixer.Names(Native.SinewFaceSet.Arkit));
            string Row(string time, string weight) => $"{time},52,{string.Join(",", Enumerable.Repeat(weight, 52))}\n";
            File.WriteAllText(csv, $"Timecode,BlendShapeCount,{header}\n{Row("10:00:00:00.000", "0")}{Row("10:00:01:00.000", "1")}");
            var clip = TakeClip.Create(csv, Instance);
            File.Delete(csv);
            clip.SampleAnimation(Instance, 0.5f);
            Object.DestroyImmediate(clip);
            var (renderer, index, _) = shapes.Targets[FaceMixer.ShapeOf("jawOpen")][0];
            Assert.AreEqual(50, renderer.GetBlendShapeWeight(index), 0.5);
        }

        [Test]
        public void APinSurvivesAChangeOfTheModel()
        {
            string model = Folder + "/Pinned.obj";
            CopyModel(model);
            string path = SinewAssets.Rig(model).Single();
            var elbow = Bone(Prefab, "LeftLowerArm").position + Vector3.up * 0.01f;
            var edits = new Edits("");
            edits.Pin(PinKind.Joint, "left_lower_arm", elbow.ToCore(), false);
            var importer = (SinewImporter)AssetImporter.GetAtPath(path);
            importer.settings.edits = edits.ToString();
            EditorUtility.SetDirty(importer);
            importer.SaveAndReimport();
            File.AppendAllText(model, "# changed\n");
            AssetDatabase.ImportAsset(model);
            Assert.AreEqual(0, Vector3.Distance(elbow, Bone(AssetDatabase.LoadAssetAtPath<GameObject>(path), "LeftLowerArm").position), 1e-3);
        }

        [Test]
        public void ACharacterFollowsAMeshThatItsPrefabOnlyRefersTo()
        {
            string model = Folder + "/Parts.obj", prefab = Folder + "/Assembled.prefab";
            CopyModel(model);
            instance = Object.Instantiate(AssetDatabase.LoadAssetAtPath<GameObject>(model));
            PrefabUtility.SaveAsPrefabAsset(instance, prefab);
            string path = SinewAssets.Rig(prefab).Single();
            float Height() => Bone(AssetDatabase.LoadAssetAtPath<GameObject>(path), "LeftUpperArm").position.y;
            float before = Height();
            var importer = (ModelImporter)AssetImporter.GetAtPath(model);
            importer.globalScale = 2;
            importer.SaveAndReimport();
            AssetDatabase.Refresh();
            Assert.AreEqual(2 * before, Height(), 0.05);
        }

        [Test]
        public void LevelsMakeALodGroupInWhichEachBlinks()
        {
            string model = Folder + "/Light.obj";
            CopyModel(model);
            var importer = (SinewImporter)AssetImporter.GetAtPath(SinewAssets.Rig(model).Single());
            importer.settings.levels = new[] { new LevelSettings { triangles = 12000 }, new LevelSettings { triangles = 6000, dropFingers = true } };
            importer.settings.replaceFullMesh = importer.settings.splitHead = true;
            EditorUtility.SetDirty(importer);
            importer.SaveAndReimport();
            instance = Object.Instantiate(AssetDatabase.LoadAssetAtPath<GameObject>(importer.assetPath));
            var lods = instance.GetComponent<LODGroup>().GetLODs();
            var blinking = new FaceShapes(instance).Targets[FaceMixer.ShapeOf("eyeBlinkLeft")].Select(own => (Renderer)own.Renderer);
            Assert.AreEqual(2, lods.Length);
            Assert.IsTrue(lods.All(lod => lod.renderers.Intersect(blinking).Any()), "a level does not blink");
            Assert.IsTrue(lods.SelectMany(lod => lod.renderers).SelectMany(own => own.sharedMaterials).All(own => own != null), "a material is missing");
        }

        [Test]
        public void ATextureThatIsNotReadableIsReadTheRightWayUp()
        {
            var texture = new Texture2D(1, 2, TextureFormat.RGB24, false);
            texture.SetPixelData(new byte[] { 200, 100, 50, 20, 40, 80 }, 0);
            texture.Apply(false, true);
            var material = new Material(Shader.Find("Standard")) { mainTexture = texture };
            var source = new SourceModel(AssetDatabase.LoadAssetAtPath<GameObject>(Model).GetComponentsInChildren<MeshFilter>()[0].sharedMesh, new[] { material });
            source.ReadPaint(new RigSettings());
            Object.DestroyImmediate(material);
            Object.DestroyImmediate(texture);
            // Under -nographics it cannot be read.
            if (source.UnreadTextures.Count > 0) return;
            byte[] read = source.Pieces[0].Submeshes[0].Paint.Texture.Pixels;
            Assert.AreEqual(100, read[1], 2.0);
            Assert.AreEqual(80, read[5], 2.0);
        }

        [Test]
        public void AModelThatArrivesInAFolderIsRigged()
        {
            AssetDatabase.CreateFolder(Folder, "Cast");
            SinewAssets.SetFolder(Folder + "/Cast", true);
            CopyModel(Folder + "/Cast/Extra.obj");
            Assert.IsTrue(AssetDatabase.LoadAssetAtPath<GameObject>(Folder + "/Cast/Extra.sinewrig") != null, "there is no character");
        }
    }
}
