using System;
using Sinew.Native;

namespace Sinew.Core
{
    public enum AvatarKind
    {
        /// <summary>Humanoid if the character is one, and otherwise Generic.</summary>
        Auto,
        Humanoid,
        Generic,
    }

    /// <summary>One level of detail. Bones that it drops stay in the skeleton, and their weights go to their parents.</summary>
    [Serializable]
    public struct LevelSettings
    {
        /// <summary>The most that all its meshes have together.</summary>
        public int triangles;

        /// <summary>The most bones that move one vertex, or zero for as many as the full mesh has.</summary>
        public int influences;

        public bool dropFingers, dropTwist;

        /// <summary>The jaw's and the eyes' bones. Blendshapes stay.</summary>
        public bool dropFace;
    }

    /// <summary>How a model becomes a character. Unity stores these fields by name, so they are never renamed.</summary>
    [Serializable]
    public sealed class RigSettings
    {
        public SinewPlan plan;
        public SinewAxis up;
        public SinewAxis forward;
        public SinewNames names = SinewNames.Unity;
        public AvatarKind avatar;
        public bool twistBones;

        /// <summary>Joints for hair, capes, skirts, the jaw, eyes and shoulder plates.</summary>
        public bool attachments = true;

        /// <summary>Zero sets no budget.</summary>
        public int maxBones;

        /// <summary>The most bones that move one vertex, from 1 to 8.</summary>
        public int influences = 4;

        /// <summary>Discard the skin that the model has. Without this such a model is refused.</summary>
        public bool replaceRig;

        /// <summary>ARKit's 52 blendshapes.</summary>
        public bool face = true;

        /// <summary>With <see cref="face"/>, gives painted eyes lids and sealed lips a mouth, which changes the mesh.</summary>
        public bool openFace;

        /// <summary>Make them again even where the model has them.</summary>
        public bool overwriteShapes;

        public bool shapeNormals;

        /// <summary>The 15 visemes as blendshapes too, for lip-sync tools that want them.</summary>
        public bool visemeShapes;

        /// <summary>Up to seven levels of detail to make, each with fewer triangles than the last.</summary>
        public LevelSettings[] levels = Array.Empty<LevelSettings>();

        /// <summary>The first of <see cref="levels"/> is LOD 0, and the full mesh is left out.</summary>
        public bool replaceFullMesh;

        /// <summary>Makes the head, and whatever else blendshapes move, meshes of their own.</summary>
        public bool splitHead;

        /// <summary>The data for self-collision, springs and twist.</summary>
        public bool bake = true;

        /// <summary>The text of an edits file, in the model's space as Unity has it.</summary>
        public string edits = "";

        public RigSettings Copy()
        {
            var copy = (RigSettings)MemberwiseClone();
            copy.levels = (LevelSettings[])levels?.Clone() ?? Array.Empty<LevelSettings>();
            return copy;
        }
    }
}
