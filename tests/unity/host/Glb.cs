using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Text;
using Sinew.Core;

namespace Sinew.Host
{
    /// <summary>Just enough of glTF to stand in for an importer, and to skin the command line's output.</summary>
    sealed class Glb
    {
        public readonly Dictionary<string, object> Root;
        public readonly List<object> Nodes;
        readonly byte[] bytes;
        readonly int binary;

        public Glb(string path)
        {
            bytes = File.ReadAllBytes(path);
            int length = BitConverter.ToInt32(bytes, 12);
            (Root, binary) = (Json.Parse(Encoding.UTF8.GetString(bytes, 20, length)), 28 + length);
            Nodes = Json.List(Root, "nodes");
        }

        public static int Number(object map, string key, int otherwise = -1) => Json.Get(map, key) is double value ? (int)value : otherwise;

        public static Vector3 Flip(Vector3 v) => new(-v.X, v.Y, v.Z);

        public static Quaternion Flip(Quaternion q) => new(q.X, -q.Y, -q.Z, q.W);

        public object Entry(string list, int index) => Json.List(Root, list)[index];

        public byte[] View(int index) =>
            bytes.AsSpan(binary + Number(Entry("bufferViews", index), "byteOffset", 0), Number(Entry("bufferViews", index), "byteLength")).ToArray();

        public float[] Floats(int index)
        {
            object accessor = Entry("accessors", index), sparse = Json.Get(accessor, "sparse");
            int width = Json.Get(accessor, "type") switch { "SCALAR" => 1, "VEC2" => 2, "VEC3" => 3, "VEC4" => 4, _ => 16 }, kind = Number(accessor, "componentType");
            float[] values = Read(accessor, kind, Number(accessor, "count"), width);
            if (sparse != null)
            {
                object at = Json.Get(sparse, "indices");
                float[] rows = Read(at, Number(at, "componentType"), Number(sparse, "count"), 1), given = Read(Json.Get(sparse, "values"), kind, rows.Length, width);
                for (int row = 0; row < rows.Length; row++) Array.Copy(given, row * width, values, (int)rows[row] * width, width);
            }
            return Json.Get(accessor, "normalized") is true ? Array.ConvertAll(values, value => value / (kind == 5121 ? 255 : 65535)) : values;
        }

        float[] Read(object owner, int kind, int count, int width)
        {
            var values = new float[count * width];
            if (Number(owner, "bufferView") < 0) return values;
            object view = Entry("bufferViews", Number(owner, "bufferView"));
            int size = kind == 5121 ? 1 : kind == 5123 ? 2 : 4, stride = Number(view, "byteStride", size * width);
            int start = binary + Number(view, "byteOffset", 0) + Number(owner, "byteOffset", 0);
            for (int index = 0; index < values.Length; index++)
            {
                int at = start + index / width * stride + index % width * size;
                values[index] = kind switch { 5121 => bytes[at], 5123 => BitConverter.ToUInt16(bytes, at), 5125 => BitConverter.ToUInt32(bytes, at), _ => BitConverter.ToSingle(bytes, at) };
            }
            return values;
        }

        public T[] Attribute<T>(object attributes, string name) where T : struct =>
            Number(attributes, name) < 0 ? Array.Empty<T>() : MemoryMarshal.Cast<float, T>(Floats(Number(attributes, name)).AsSpan()).ToArray();

        /// <summary>A node's matrix, with each named node turned about its own axes.</summary>
        public Matrix4x4 World(int index, Dictionary<string, Quaternion> turns = null)
        {
            object node = Nodes[index];
            T Field<T>(string key, T otherwise) where T : struct => Json.Get(node, key) is List<object> list
                ? MemoryMarshal.Cast<float, T>(list.Select(value => (float)(double)value).ToArray().AsSpan())[0] : otherwise;
            var turn = turns != null && turns.TryGetValue(Json.Get(node, "name") as string ?? "", out var own) ? own : Quaternion.Identity;
            var local = Field("matrix", Matrix4x4.CreateScale(Field("scale", Vector3.One)) *
                Matrix4x4.CreateFromQuaternion(Field("rotation", Quaternion.Identity) * turn) * Matrix4x4.CreateTranslation(Field("translation", Vector3.Zero)));
            int parent = Nodes.FindIndex(other => Json.List(other, "children").Contains((double)index));
            return parent < 0 ? local : local * World(parent, turns);
        }

        public IEnumerable<int> MeshNodes => Enumerable.Range(0, Nodes.Count).Where(node => Number(Nodes[node], "mesh") >= 0);

        public object Mesh(int node) => Entry("meshes", Number(Nodes[node], "mesh"));

        /// <summary>As glTFast and UniVRM import it, but with no skin: X negated, faces reversed, and a submesh for each primitive.</summary>
        public Piece[] ToUnity() => MeshNodes.Select(node =>
        {
            var (mirror, primitives) = (Matrix4x4.CreateScale(-1, 1, 1), Json.List(Mesh(node), "primitives"));
            var (positions, normals, submeshes) = (new List<Vector3>(), new List<Vector3>(), new List<Submesh>());
            foreach (object primitive in primitives)
            {
                int[] indices = Array.ConvertAll(Floats(Number(primitive, "indices")), index => (int)index + positions.Count);
                for (int corner = 0; corner < indices.Length; corner += 3) Array.Reverse(indices, corner + 1, 2);
                string material = Number(primitive, "material") < 0 ? "" : Json.Get(Entry("materials", Number(primitive, "material")), "name") as string;
                submeshes.Add(new Submesh { Indices = indices, Material = material ?? "" });
                positions.AddRange(Attribute<Vector3>(Json.Get(primitive, "attributes"), "POSITION").Select(Flip));
                normals.AddRange(Attribute<Vector3>(Json.Get(primitive, "attributes"), "NORMAL").Select(Flip));
            }
            return new Piece
            {
                Name = Json.Get(Nodes[node], "name") as string ?? $"Node{node}",
                ToModel = Number(Nodes[node], "skin") < 0 ? mirror * World(node) * mirror : Matrix4x4.Identity,
                Positions = positions.ToArray(),
                Normals = normals.ToArray(),
                Submeshes = submeshes.ToArray(),
            };
        }).ToArray();

        /// <summary>Saves the meshes alone, each on a node with the matrix that it is given. Vertices can be changed too.</summary>
        public void SaveStatic(string path, Func<int, (Matrix4x4 Node, Matrix4x4 Vertices)> place)
        {
            var (nodes, accessors) = (new List<object>(), Json.List(Root, "accessors"));
            var (added, views) = (new List<byte>(bytes.Skip(binary)), Json.List(Root, "bufferViews"));
            List<object> Numbers<T>(T value) where T : struct => MemoryMarshal.Cast<T, float>(new[] { value }.AsSpan()).ToArray().Select(number => (object)(double)number).ToList();
            foreach (int node in MeshNodes)
            {
                var (matrix, change) = place(nodes.Count);
                foreach (Dictionary<string, object> primitive in Json.List(Mesh(node), "primitives"))
                {
                    var positions = Array.ConvertAll(Attribute<Vector3>(primitive["attributes"], "POSITION"), position => Vector3.Transform(position, change));
                    primitive["attributes"] = new Dictionary<string, object> { ["POSITION"] = (double)accessors.Count };
                    primitive.Remove("targets");
                    accessors.Add(Json.Parse($"{{\"bufferView\": {views.Count}, \"componentType\": 5126, \"type\": \"VEC3\", \"count\": {positions.Length}, " +
                        $"\"min\": {Json.Write(Numbers(positions.Aggregate(Vector3.Min)))}, \"max\": {Json.Write(Numbers(positions.Aggregate(Vector3.Max)))}}}"));
                    views.Add(Json.Parse($"{{\"buffer\": 0, \"byteOffset\": {added.Count}, \"byteLength\": {12 * positions.Length}}}"));
                    added.AddRange(MemoryMarshal.AsBytes(positions.AsSpan()).ToArray());
                }
                foreach (string key in new[] { "weights", "extras" }) ((Dictionary<string, object>)Mesh(node)).Remove(key);
                nodes.Add(new Dictionary<string, object> { ["name"] = $"Piece{nodes.Count}", ["mesh"] = Json.Get(Nodes[node], "mesh"), ["matrix"] = Numbers(matrix) });
            }
            foreach (string key in new[] { "skins", "animations" }) Root.Remove(key);
            (Root["nodes"], Root["scene"]) = (nodes, 0.0);
            Root["scenes"] = new List<object> { Json.Parse($"{{\"nodes\": [{string.Join(",", Enumerable.Range(0, nodes.Count))}]}}") };
            Root["buffers"] = new List<object> { Json.Parse($"{{\"byteLength\": {added.Count}}}") };
            byte[] text = Encoding.UTF8.GetBytes(Json.Write(Root, null) + "   ");
            int length = text.Length / 4 * 4;
            using var file = new BinaryWriter(File.Create(path));
            foreach (int word in new[] { 0x46546C67, 2, 28 + length + added.Count, length, 0x4E4F534A }) file.Write(word);
            file.Write(text, 0, length);
            foreach (int word in new[] { added.Count, 0x004E4942 }) file.Write(word);
            file.Write(added.ToArray());
        }

        /// <summary>A mesh node's vertices, morphed and then skinned as glTF says.</summary>
        public Vector3[] Posed(int node, Dictionary<string, Quaternion> turns, Dictionary<string, float> shapes)
        {
            object skin = Entry("skins", Number(Nodes[node], "skin"));
            var palette = Json.List(skin, "joints").Zip(Attribute<Matrix4x4>(skin, "inverseBindMatrices"), (joint, bind) => bind * World((int)(double)joint, turns)).ToArray();
            var names = Json.List(Json.Get(Mesh(node), "extras"), "targetNames");
            return Json.List(Mesh(node), "primitives").SelectMany(primitive =>
            {
                object attributes = Json.Get(primitive, "attributes");
                var positions = Attribute<Vector3>(attributes, "POSITION");
                foreach (var shape in shapes.Where(shape => names.Contains(shape.Key)))
                    positions = positions.Zip(Attribute<Vector3>(Json.List(primitive, "targets")[names.IndexOf(shape.Key)], "POSITION"), (at, offset) => at + shape.Value * offset).ToArray();
                float[] joints = Attribute<float>(attributes, "JOINTS_0"), weights = Attribute<float>(attributes, "WEIGHTS_0");
                return positions.Select((position, vertex) => Enumerable.Range(4 * vertex, 4)
                    .Aggregate(Vector3.Zero, (sum, slot) => sum + weights[slot] * Vector3.Transform(position, palette[(int)joints[slot]])));
            }).ToArray();
        }
    }
}
