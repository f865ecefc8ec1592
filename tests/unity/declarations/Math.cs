namespace UnityEngine
{
    // Runtime/Export/Math/Vector2.cs
    public struct Vector2 { public float x, y; }

    // Runtime/Export/Math/Vector3.cs
    public struct Vector3
    {
        public float x, y, z;
        public extern Vector3(float x, float y, float z);
        public static extern Vector3 zero { get; }
        public static extern Vector3 one { get; }
        public static extern Vector3 up { get; }
        public extern Vector3 normalized { get; }
        public extern float this[int index] { get; }
        public static extern float Dot(Vector3 a, Vector3 b);
        public static extern float Distance(Vector3 a, Vector3 b);
        public static extern Vector3 operator +(Vector3 a, Vector3 b);
        public static extern Vector3 operator -(Vector3 a, Vector3 b);
        public static extern Vector3 operator *(Vector3 a, float d);
        public static extern bool operator ==(Vector3 a, Vector3 b);
        public static extern bool operator !=(Vector3 a, Vector3 b);
    }

    // Runtime/Export/Math/Vector4.cs
    public struct Vector4
    {
        public float x, y, z, w;
        public extern Vector4(float x, float y, float z, float w);
        public static extern implicit operator Vector2(Vector4 v);
        public static extern implicit operator Vector3(Vector4 v);
    }

    // Runtime/Export/Math/Quaternion.cs
    public struct Quaternion
    {
        public float x, y, z, w;
        public extern Quaternion(float x, float y, float z, float w);
        public static extern Quaternion identity { get; }
        public extern float this[int index] { get; }
        public static extern Quaternion Euler(float x, float y, float z);
        public static extern float Angle(Quaternion a, Quaternion b);
        public static extern Quaternion operator *(Quaternion a, Quaternion b);
        public static extern Vector3 operator *(Quaternion rotation, Vector3 point);
    }

    // Runtime/Export/Math/Matrix4x4.cs and Math.bindings.cs
    public struct Matrix4x4
    {
        public float m00, m10, m20, m30, m01, m11, m21, m31, m02, m12, m22, m32, m03, m13, m23, m33;
        public extern Matrix4x4(Vector4 column0, Vector4 column1, Vector4 column2, Vector4 column3);
        public static extern Matrix4x4 identity { get; }
        public extern Matrix4x4 inverse { get; }
        public extern Quaternion rotation { get; }
        public extern Vector3 GetPosition();
        public static extern Matrix4x4 TRS(Vector3 position, Quaternion rotation, Vector3 scale);
        public static extern Matrix4x4 operator *(Matrix4x4 a, Matrix4x4 b);
    }

    // Runtime/Export/Math/Mathf.cs
    public struct Mathf
    {
        public static extern float Clamp01(float value);
        public static extern float Sign(float value);
        public static extern int RoundToInt(float value);
    }

    // Runtime/Export/Math/Color.cs
    public struct Color
    {
        public float r, g, b, a;
        public extern Color(float r, float g, float b);
        public extern Color(float r, float g, float b, float a);
        public extern Color linear { get; }
        public extern Color gamma { get; }
        public static extern Color white { get; }
        public static extern Color red { get; }
        public static extern Color yellow { get; }
    }

    // Runtime/Export/Math/Color32.cs
    public struct Color32 { public static extern implicit operator Color32(Color colour); }

    // Runtime/Export/Geometry/Bounds.cs
    public struct Bounds
    {
        public extern Bounds(Vector3 center, Vector3 size);
        public extern Vector3 size { get; }
    }

    // Runtime/Export/Geometry/Rect.cs
    public struct Rect { public extern Rect(float x, float y, float width, float height); }

    // Runtime/Export/Hashing/Hash128.bindings.cs
    public struct Hash128
    {
        public static extern Hash128 Compute(string data);
        public static extern Hash128 Compute<T>(T[] data) where T : struct;
        public static extern bool operator ==(Hash128 hash1, Hash128 hash2);
        public static extern bool operator !=(Hash128 hash1, Hash128 hash2);
    }
}
