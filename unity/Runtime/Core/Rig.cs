using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Sinew.Native;

namespace Sinew.Core
{
    /// <summary>All that an engine copies to make a character. It stands on the origin, with +Y up, and faces +Z.</summary>
    public sealed class Rig
    {
        /// <summary>Parents come first, and the first is the only root.</summary>
        public Joint[] Joints;

        /// <summary>
        /// In the character's space. They have the source's order and vertices unless the settings open the face, make
        /// levels or split the head.
        /// </summary>
        public Piece[] Pieces;

        /// <summary>Whether the pieces' levels are Sinew's, and not the model's.</summary>
        public bool MadeLods;

        /// <summary>The turn and shift from the model's space, in which edits are, to the character's.</summary>
        public Matrix4x4 FromModel;

        public Matrix4x4 ToModel;
        public SinewPlan Plan;
        public bool IsHumanoid;
        public bool HasFace;
        public Dictionary<string, Vector3> Landmarks = new();

        /// <summary>What <see cref="Character"/> loads, or null.</summary>
        public byte[] Blob;

        public Report Report;

        /// <summary>The joint that renderers' bounds follow.</summary>
        public int Hips => Math.Max(0, Array.FindIndex(Joints, joint => joint.Role == "hips"));

        /// <summary>The levels that Sinew made, as <see cref="LodNames.Levels"/> gives them. One level needs no LOD Group, so that gives none.</summary>
        public (float Height, int[] Pieces)[] Lods()
        {
            var levels = Enumerable.Range(0, Pieces.Length).GroupBy(piece => Pieces[piece].Lod).ToArray();
            return levels.Where(_ => MadeLods && levels.Length > 1).Select(level => (LodNames.Height(level.Key, levels.Length), level.ToArray())).ToArray();
        }

        /// <summary>The box around the meshes at rest.</summary>
        public (Vector3 Min, Vector3 Max) Bounds() => Pieces.SelectMany(piece => piece.Positions).Aggregate(
            (Min: new Vector3(float.MaxValue), Max: new Vector3(float.MinValue)),
            (box, position) => (Vector3.Min(box.Min, position), Vector3.Max(box.Max, position)));

        /// <summary>How far from the hips a vertex can get while bones only turn, so that no pose is culled in view.</summary>
        public float Reach()
        {
            var path = new float[Joints.Length];
            int hips = Hips;
            for (int joint = 0; joint < path.Length; joint++)
                if (joint != hips)
                    path[joint] = Joints[joint].Parent < 0 ? Vector3.Distance(Joints[joint].Position, Joints[hips].Position)
                        : path[Joints[joint].Parent] + Joints[joint].LocalPosition.Length();
            float reach = 0;
            foreach (var piece in Pieces)
                for (int vertex = 0, slot = 0; vertex < piece.Positions.Length; vertex++)
                {
                    float own = 0;
                    for (int end = slot + piece.WeightCounts[vertex]; slot < end; slot++)
                    {
                        int bone = piece.Weights[slot].Bone;
                        own += piece.Weights[slot].Weight * (path[bone] + Vector3.Distance(piece.Positions[vertex], Joints[bone].Position));
                    }
                    reach = Math.Max(reach, own);
                }
            return reach;
        }

        /// <summary>A vertex colour for each weight: one joint's from blue to red or, for -1, a hue for each joint.</summary>
        public static Vector3[] WeightColours(Piece piece, int joint)
        {
            static float Ramp(float x) => Math.Max(0, Math.Min(1, x));
            static Vector3 Hue(float sixths) => new(Ramp(Math.Abs(sixths - 3) - 1), Ramp(2 - Math.Abs(sixths - 2)), Ramp(2 - Math.Abs(sixths - 4)));
            var colours = new Vector3[piece.Positions.Length];
            for (int vertex = 0, slot = 0; vertex < colours.Length; vertex++)
            {
                float share = 0;
                for (int end = slot + piece.WeightCounts[vertex]; slot < end; slot++)
                {
                    var own = piece.Weights[slot];
                    // Steps of the golden ratio keep neighbours apart.
                    colours[vertex] += own.Weight * Hue(own.Bone * 0.618034f % 1 * 6);
                    if (own.Bone == joint) share = own.Weight;
                }
                if (joint >= 0) colours[vertex] = Hue(4 * (1 - share));
            }
            return colours;
        }
    }
}
