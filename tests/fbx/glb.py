"""Poses a GLB as the glTF specification says, with nothing of Sinew's."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

Array = Any
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def slerp(start: Array, end: Array, share: float) -> Array:
    end = end if start @ end >= 0 else -end
    angle = np.arccos(min(start @ end / np.linalg.norm(start) / np.linalg.norm(end), 1))
    if angle < 1e-6:
        return start
    return (np.sin((1 - share) * angle) * start + np.sin(share * angle) * end) / np.sin(angle)


def matrix(node: dict[str, Any]) -> Array:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    rotation = np.array(node.get("rotation", [0, 0, 0, 1]))
    x, y, z, w = rotation / np.linalg.norm(rotation)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    result = np.eye(4)
    result[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", [1, 1, 1])
    result[:3, 3] = node.get("translation", [0, 0, 0])
    return result


class Glb:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20 : 20 + length])
        self.binary = data[28 + length :]

    def save(self, path: Path) -> None:
        self.json["buffers"] = [{"byteLength": len(self.binary)}]
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.binary), len(text), b"JSON")
        path.write_bytes(header + text + struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary)

    def add_scalars(self, values: Array) -> int:
        data = np.asarray(values, "f4").ravel()
        self.json["bufferViews"].append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": data.nbytes})
        self.binary += data.tobytes()
        view = len(self.json["bufferViews"]) - 1
        self.json["accessors"].append({"bufferView": view, "componentType": 5126, "type": "SCALAR", "count": data.size})
        return len(self.json["accessors"]) - 1

    def rows(self, place: dict[str, Any], component: int, count: int, width: int) -> Array:
        view, kind = self.json["bufferViews"][place["bufferView"]], np.dtype(COMPONENTS[component])
        strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        start = view.get("byteOffset", 0) + place.get("byteOffset", 0)
        return np.ndarray((count, width), kind, self.binary, start, strides)

    def read(self, number: int) -> Array:
        own = self.json["accessors"][number]
        component, width = own["componentType"], WIDTHS[own["type"]]
        values = np.zeros((own["count"], width))
        if "bufferView" in own:
            values[:] = self.rows(own, component, own["count"], width)
        if sparse := own.get("sparse"):
            places = self.rows(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)
            values[places[:, 0]] = self.rows(sparse["values"], component, sparse["count"], width)
        return np.maximum(values / np.iinfo(COMPONENTS[component]).max, -1) if own.get("normalized") else values

    def key_times(self, animation: dict[str, Any]) -> Array:
        return np.unique(np.concatenate([self.read(own["input"]).ravel() for own in animation["samplers"]]))

    def sample(self, sampler: dict[str, Any], seconds: float, is_rotation: bool) -> Array:
        times, kind = self.read(sampler["input"]).ravel(), sampler.get("interpolation", "LINEAR")
        keys = self.read(sampler["output"]).reshape(len(times), 3 if kind == "CUBICSPLINE" else 1, -1)
        values = keys[:, keys.shape[1] // 2]
        at = max(np.searchsorted(times, seconds, "right") - 1, 0)
        if at == len(times) - 1 or seconds <= times[0] or kind == "STEP":
            return values[at]
        span = times[at + 1] - times[at]
        t = (seconds - times[at]) / span
        if kind == "CUBICSPLINE":
            tangents = (t**3 - 2 * t**2 + t) * keys[at, 2] + (t**3 - t**2) * keys[at + 1, 0]
            return values[at] + (3 * t**2 - 2 * t**3) * (values[at + 1] - values[at]) + span * tangents
        return slerp(values[at], values[at + 1], t) if is_rotation else values[at] + t * (values[at + 1] - values[at])

    def vertices(self, animation: dict[str, Any] | None, seconds: float) -> Array:
        """Every vertex that a triangle of the scene uses, in the world."""
        nodes = [dict(node) for node in self.json["nodes"]]
        for channel in animation["channels"] if animation else []:
            assert animation
            path, sampler = channel["target"]["path"], animation["samplers"][channel["sampler"]]
            nodes[channel["target"]["node"]][path] = self.sample(sampler, seconds, path == "rotation")
        world: dict[int, Array] = {}
        pending = [(root, np.eye(4)) for root in self.json["scenes"][self.json.get("scene", 0)]["nodes"]]
        while pending:
            number, above = pending.pop()
            world[number] = above @ matrix(nodes[number])
            pending += [(child, world[number]) for child in nodes[number].get("children", [])]
        shown = [number for number in world if "mesh" in nodes[number]]
        return np.concatenate([part for number in shown for part in self.placed(nodes[number], world[number], world)])

    def placed(self, node: dict[str, Any], own: Array, world: dict[int, Array]) -> list[Array]:
        mesh, parts = self.json["meshes"][node["mesh"]], []
        for primitive in mesh["primitives"]:
            attributes = primitive["attributes"]
            points = self.read(attributes["POSITION"])
            for target, weight in zip(primitive.get("targets", []), node.get("weights", mesh.get("weights", []))):
                points += weight * self.read(target["POSITION"])
            blend = own
            if "skin" in node:
                skin = self.json["skins"][node["skin"]]
                inverses = self.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
                skinning = np.array([world[joint] for joint in skin["joints"]]) @ inverses
                joints, weights = (
                    np.hstack(
                        [self.read(number) for name, number in sorted(attributes.items()) if name.startswith(kind)]
                    )
                    for kind in ("JOINTS", "WEIGHTS")
                )
                blend = np.einsum("vs,vsij->vij", weights / weights.sum(1, keepdims=True), skinning[joints.astype(int)])
            points = (blend[..., :3, :3] @ points[..., None])[..., 0] + blend[..., :3, 3]
            parts.append(
                points[np.unique(self.read(primitive["indices"])).astype(int)] if "indices" in primitive else points
            )
        return parts
