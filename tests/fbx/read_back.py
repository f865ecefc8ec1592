"""Called by fbx.sh. Compares an FBX file's posed vertices, in three readers, with those of the GLB that it came from."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from glb import Array, Glb
from mathutils import kdtree

# As a share of the character's size.
TOLERANCE = 5e-4
MOST_CLIPS = 3
READERS = ("Blender", "assimp", "ufbx")


def add_shapes_clip(glb: Glb) -> None:
    """Puts first a clip in which every morph target moves differently, along with the joints of the first clip."""
    animations = glb.json.setdefault("animations", [])
    clip = {key: list(animations[0][key]) if animations else [] for key in ("channels", "samplers")}
    clip["channels"] = [channel for channel in clip["channels"] if channel["target"]["path"] != "weights"]
    random, count = np.random.default_rng(0), len(clip["channels"])
    for number, node in enumerate(glb.json["nodes"]):
        if "mesh" in node and (targets := glb.json["meshes"][node["mesh"]]["primitives"][0].get("targets")):
            clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": number, "path": "weights"}})
            keys = glb.add_scalars([0, 0.5, 1]), glb.add_scalars(random.random((3, len(targets))))
            clip["samplers"].append({"input": keys[0], "output": keys[1]})
    if len(clip["channels"]) > count:
        animations.insert(0, clip)
    for number, animation in enumerate(animations):
        animation["name"] = f"clip{number}"


def in_blender(take: str, seconds: float) -> Array:
    scene = bpy.context.scene
    for owner in [*bpy.data.objects, *bpy.data.shape_keys] if take else []:
        action = next((own for own in bpy.data.actions if own.name.split("|")[:2] == [owner.name, take]), None)
        if action:
            owner.animation_data_create().action = action
            owner.animation_data.action_slot = action.slots[0]
    frame = seconds * scene.render.fps / scene.render.fps_base
    scene.frame_set(int(frame), subframe=frame % 1)
    parts = []
    for own in (
        own.evaluated_get(bpy.context.evaluated_depsgraph_get()) for own in scene.objects if own.type == "MESH"
    ):
        points, corners = np.zeros(3 * len(own.data.vertices)), np.zeros(len(own.data.loops), int)
        own.data.vertices.foreach_get("co", points)
        own.data.loops.foreach_get("vertex_index", corners)
        world = np.array(own.matrix_world)
        parts.append(points.reshape(-1, 3)[np.unique(corners)] @ world[:3, :3].T + world[:3, 3])
    # Blender's Z is up.
    return np.concatenate(parts)[:, [0, 2, 1]] * [1, 1, -1]


def draw(path: Path, points: Array) -> None:
    scene, low, high = bpy.context.scene, points.min(0), points.max(0)
    size, (x, y, z) = (high - low).max(), (low + high) / 2
    bpy.ops.object.camera_add(location=(x + size, -z - 1.732 * size, y), rotation=(np.pi / 2, 0, np.pi / 6))
    scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("Sky")
    scene.camera.data.clip_start, scene.camera.data.clip_end = size / 10, 10 * size
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.5, 0.55, 0.6, 1)
    bpy.ops.object.light_add(type="SUN", rotation=(0.8, 0.5, 0))
    bpy.context.object.data.energy = 3
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = 400, 400, str(path)
    bpy.ops.render.render(write_still=True)


def distance(one: Array, other: Array) -> float:
    """The furthest that a vertex of either is from one of the other's. Readers split and order vertices as they like."""
    furthest = 0.0
    for points, queries in [(one, other), (other, one)]:
        tree = kdtree.KDTree(len(points))
        for number, point in enumerate(points.tolist()):
            tree.insert(point, number)
        tree.balance()
        furthest = max(furthest, max(tree.find(query)[2] for query in queries.tolist()))
    return furthest


def passes(source: Path, folder: Path, options: argparse.Namespace) -> bool:
    glb, fbx = Glb(source), folder / "out.fbx"
    add_shapes_clip(glb)
    glb.save(folder / "in.glb")
    subprocess.run([options.sinew, "export", folder / "in.glb", "-o", fbx, "--quiet"], check=True)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(fbx), anim_offset=0)
    moments = []
    for animation in glb.json["animations"][:MOST_CLIPS]:
        times = glb.key_times(animation)
        # On a key, and between two.
        moments += [(animation, times[len(times) // 3]), (animation, times[2 * len(times) // 3 - 1 :][:2].mean())]
    size, errors = np.ptp(glb.vertices(None, 0), axis=0).max(), dict.fromkeys(READERS, 0.0)
    for animation, seconds in moments or [(None, 0)]:
        wanted, take = glb.vertices(animation, seconds), animation["name"] if animation else ""
        for reader in READERS:
            if reader == "Blender":
                found = in_blender(take, seconds)
            else:
                printed = subprocess.check_output([options.pose, reader, fbx, take, str(seconds)])
                found = np.unique(np.array(printed.split(), float).reshape(-1, 3), axis=0)
            errors[reader] = max(errors[reader], distance(found, wanted) / size)
    if options.pictures:
        draw(options.pictures.resolve() / f"{source.stem}.png", wanted)
    passed = max(errors.values()) < TOLERANCE
    figures = ", ".join(f"{reader} {error:.1e}" for reader, error in errors.items())
    print(
        f"{'ok    ' if passed else 'FAILED'} {source.name}, in {max(len(moments), 1)} poses: {figures} of its size",
        flush=True,
    )
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinew")
    parser.add_argument("pose")
    parser.add_argument("--pictures", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = [passes(source, Path(folder), options) for source in options.files]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
