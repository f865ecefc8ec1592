using System;
using System.Runtime.InteropServices;
using UnityEngine;
using N = System.Numerics;

namespace Sinew
{
    /// <summary>Between Unity's vectors and those of the engine-free code. The axes are the same.</summary>
    public static class Numerics
    {
        public static Vector3 ToUnity(this N.Vector3 v) => new(v.X, v.Y, v.Z);

        public static Vector4 ToUnity(this N.Vector4 v) => new(v.X, v.Y, v.Z, v.W);

        public static Quaternion ToUnity(this N.Quaternion q) => new(q.X, q.Y, q.Z, q.W);

        /// <summary>Each of the one's rows is a column of the other.</summary>
        public static Matrix4x4 ToUnity(this N.Matrix4x4 m) => new(
            new Vector4(m.M11, m.M12, m.M13, m.M14), new Vector4(m.M21, m.M22, m.M23, m.M24),
            new Vector4(m.M31, m.M32, m.M33, m.M34), new Vector4(m.M41, m.M42, m.M43, m.M44));

        public static AnimationCurve ToUnity(this Core.ClipCurve curve) =>
            new(Array.ConvertAll(curve.Keys, key => new Keyframe(key.Time, key.Value, key.InSlope, key.OutSlope)));

        public static N.Vector3 ToCore(this Vector3 v) => new(v.x, v.y, v.z);

        public static N.Vector4 ToCore(this Vector4 v) => new(v.x, v.y, v.z, v.w);

        public static N.Quaternion ToCore(this Quaternion q) => new(q.x, q.y, q.z, q.w);

        public static N.Matrix4x4 ToCore(this Matrix4x4 m) =>
            new(m.m00, m.m10, m.m20, m.m30, m.m01, m.m11, m.m21, m.m31, m.m02, m.m12, m.m22, m.m32, m.m03, m.m13, m.m23, m.m33);

        internal static Span<N.Vector3> AsCore(this Vector3[] all) => MemoryMarshal.Cast<Vector3, N.Vector3>(all.AsSpan());
    }
}
