// One VRM as three-vrm plays it, turned to face +Z whatever its version.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { VRMLoaderPlugin, VRMUtils } from "@pixiv/three-vrm";

const FRAME = 1 / 60;
const TILE = 360;

export class Avatar {
  static async load(url, draws) {
    const gltf = await new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser)).loadAsync(url);
    return new Avatar(gltf, draws);
  }

  constructor(gltf, draws) {
    this.vrm = gltf.userData.vrm;
    this.clips = gltf.animations;
    VRMUtils.rotateVRM0(this.vrm);
    this.scene = new THREE.Scene().add(this.vrm.scene);
    this.meshes = [];
    this.vrm.scene.traverse((node) => node.isSkinnedMesh && this.meshes.push(node));
    this.nodes = [];
    this.vrm.scene.traverse((node) => this.nodes.push([node, node.position.clone(), node.quaternion.clone()]));
    // For each vertex, the nodes that have weight on it.
    this.carriers = this.meshes.flatMap(({ geometry: { attributes }, skeleton }) =>
      Array.from({ length: attributes.position.count }, (_, vertex) =>
        [0, 1, 2, 3]
          .filter((slot) => attributes.skinWeight.getComponent(vertex, slot) > 0)
          .map((slot) => skeleton.bones[attributes.skinIndex.getComponent(vertex, slot)]),
      ),
    );
    this.tiles = [];
    if (draws) this.renderer = new THREE.WebGLRenderer({ antialias: true });
    this.reset();
    this.rest = this.vertices();
  }

  reset() {
    for (const [node, position, rotation] of this.nodes) node.position.copy(position), node.quaternion.copy(rotation);
    this.vrm.humanoid.autoUpdateHumanBones = true;
    this.vrm.expressionManager?.resetValues();
    this.vrm.lookAt?.reset();
    this.scene.updateMatrixWorld(true);
    this.vrm.springBoneManager?.reset();
    this.vrm.update(0);
  }

  play(seconds, eachFrame = () => {}) {
    for (let time = FRAME; time <= seconds; time += FRAME) {
      eachFrame(time, FRAME);
      this.vrm.update(FRAME);
      this.scene.updateMatrixWorld(true);
    }
  }

  place(bone) {
    return this.vrm.humanoid.getRawBoneNode(bone).getWorldPosition(new THREE.Vector3());
  }

  vertices() {
    this.scene.updateMatrixWorld(true);
    return this.meshes.flatMap((mesh) =>
      Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) =>
        mesh.localToWorld(mesh.getVertexPosition(vertex, new THREE.Vector3())),
      ),
    );
  }

  // Each vertex's move from rest, in the avatar's own space.
  moves() {
    const shift = this.vrm.scene.position;
    return this.vertices().map((to, at) => ({ at, from: this.rest[at], by: to.sub(shift).sub(this.rest[at]) }));
  }

  // Whether any joint of a vertex is one of some nodes, or hangs from one.
  carriedBy(nodes) {
    const below = new Set();
    for (const node of nodes) node.traverse((child) => below.add(child));
    return ({ at }) => this.carriers[at].some((node) => below.has(node));
  }

  draw(caption, centre, size, turn = 0) {
    if (!this.renderer) return;
    const camera = new THREE.OrthographicCamera(-size / 2, size / 2, size / 2, -size / 2, 0.1, 20);
    camera.position.setFromSphericalCoords(8, Math.PI / 2, turn).add(centre);
    camera.lookAt(centre);
    const light = new THREE.DirectionalLight(0xffffff, Math.PI);
    light.position.set(1, 1, 1.5);
    this.scene.add(light).background = new THREE.Color(0x8899aa);
    for (const mesh of this.meshes) mesh.frustumCulled = false;
    this.renderer.setSize(TILE, TILE);
    this.renderer.render(this.scene, camera);
    this.scene.remove(light);
    const tile = Object.assign(document.createElement("canvas"), { width: TILE, height: TILE }).getContext("2d");
    tile.drawImage(this.renderer.domElement, 0, 0);
    Object.assign(tile, { font: "16px sans-serif" }).fillText(caption, 8, 20);
    this.tiles.push(tile.canvas);
  }

  picture() {
    const size = { width: 4 * TILE, height: Math.ceil(this.tiles.length / 4) * TILE };
    const sheet = Object.assign(document.createElement("canvas"), size).getContext("2d");
    this.tiles.forEach((tile, at) => sheet.drawImage(tile, (at % 4) * TILE, Math.floor(at / 4) * TILE));
    return sheet.canvas.toDataURL();
  }
}
