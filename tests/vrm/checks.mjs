// What has to move, and what has to stay, when a viewer plays each part of an avatar. Lengths are in metres.
import * as THREE from "three";
import { Avatar } from "./avatar.mjs";

const STILL = 1e-5;

const farthest = (moves) => moves.reduce((most, move) => Math.max(most, move.by.length()), 0);
const moved = (moves) => moves.filter((move) => move.by.length() > STILL);
const mean = (moves) => moves.reduce((sum, move) => sum.addScaledVector(move.by, 1 / moves.length), new THREE.Vector3());
const not = (test) => (move) => !test(move);
const mm = (metres) => `${(1000 * metres).toFixed(1)} mm`;

function stance(avatar, expect) {
  const along = (from, to) => avatar.place(to).sub(avatar.place(from)).normalize();
  const arms = Math.min(along("leftUpperArm", "leftHand").x, -along("rightUpperArm", "rightHand").x);
  const legs = Math.min(...["left", "right"].map((side) => along(`${side}Foot`, `${side}UpperLeg`).y));
  expect(arms > 0.999 && legs > 0.999, "the arms are level and the legs upright, facing the front");
  const legNodes = ["leftLowerLeg", "rightLowerLeg"].map((bone) => avatar.vrm.humanoid.getRawBoneNode(bone));
  const floor = avatar.moves().filter(avatar.carriedBy(legNodes)).reduce((low, move) => Math.min(low, move.from.y), 9);
  expect(Math.abs(floor) < 0.01 * avatar.size, `the soles are ${mm(floor)} from the floor`);
  const bones = avatar.meshes.flatMap((mesh) => mesh.skeleton.bones);
  expect(bones.every((bone) => bone.quaternion.w > 0.99999 && bone.scale.x === 1), "no bone is turned or scaled");
  avatar.draw("T-pose", avatar.middle, 1.2 * avatar.size);
}

// As an application does it: a clip for any avatar, on the humanoid's bones.
function humanoidClip(avatar, expect) {
  const { humanoid, meta } = avatar.vrm;
  const down = new THREE.Quaternion().setFromAxisAngle(new THREE.Vector3(0, 0, 1), meta.metaVersion === "0" ? 1.2 : -1.2);
  const name = `${humanoid.getNormalizedBoneNode("leftUpperArm").name}.quaternion`;
  const track = new THREE.QuaternionKeyframeTrack(name, [0, 1], [0, 0, 0, 1, ...down.toArray()]);
  const mixer = new THREE.AnimationMixer(avatar.vrm.scene);
  mixer.clipAction(new THREE.AnimationClip("lower", 2, [track])).play();
  mixer.update(1);
  avatar.vrm.update(0);
  const [moves, arm, hand] = [avatar.moves(), ...["leftUpperArm", "leftHand"].map((bone) => humanoid.getRawBoneNode(bone))];
  const drop = -mean(moves.filter(avatar.carriedBy([hand]))).y;
  expect(drop > 0.1 * avatar.size, `a humanoid clip lowers the left hand by ${mm(drop)}`);
  const rest = farthest(moves.filter(not(avatar.carriedBy([arm]))));
  expect(rest < 1e-4, `and moves all but that arm by ${mm(rest)}`);
  avatar.draw("humanoid clip", avatar.middle, 1.2 * avatar.size);
  mixer.stopAllAction();
}

function ownClip(avatar, expect) {
  const clip = avatar.clips.find((clip) => /walk/i.test(clip.name));
  const [mixer, leads] = [new THREE.AnimationMixer(avatar.vrm.scene), []];
  avatar.vrm.humanoid.autoUpdateHumanBones = false;
  mixer.clipAction(clip).play();
  avatar.play(2 * clip.duration, (_, step) => {
    mixer.update(step);
    leads.push(avatar.place("leftFoot").z - avatar.place("rightFoot").z);
  });
  const lead = Math.min(Math.max(...leads), -Math.min(...leads));
  expect(lead > 0.1 * avatar.size, `in its own walk each foot leads by ${mm(lead)}`);
  expect(avatar.place("leftHand").y < avatar.place("leftUpperArm").y - 0.1 * avatar.size, "and the arms hang");
  avatar.draw(clip.name, avatar.middle, 1.2 * avatar.size, 1);
  mixer.stopAllAction();
}

function expressions(avatar, expect) {
  const { expressionManager: manager, meta } = avatar.vrm;
  const showing = (...names) => {
    avatar.reset();
    for (const name of names) manager.setValue(name, 1);
    avatar.vrm.update(0);
    return moved(avatar.moves());
  };
  const drawFace = (caption) => avatar.draw(caption, avatar.eyes, 0.2 * avatar.size);
  const blink = showing("blink");
  drawFace("blink");
  const reach = Math.max(...blink.map((move) => move.from.distanceTo(avatar.eyes)));
  expect(mean(blink).y < 0 && farthest(blink) > 0.002, `a blink lowers the lids by ${mm(farthest(blink))}`);
  expect(reach < 0.06 * avatar.size, `and moves nothing further than ${mm(reach)} from between the eyes`);
  const wink = showing("blinkLeft");
  expect(wink.length > 0 && wink.every((move) => move.from.x > avatar.eyes.x - 0.002), "a wink stays on its own side");
  const vowel = showing("aa");
  drawFace("aa");
  const above = farthest(vowel.filter((move) => move.from.y > avatar.eyes.y));
  expect(mean(vowel).y < 0 && above < 0.05 * farthest(vowel), `a vowel drops the jaw by ${mm(farthest(vowel))}, and moves ${mm(above)} above the eyes`);
  const presets = ["happy", "angry", "sad", "relaxed", "ih", "ou", "ee", "oh"];
  expect(presets.every((name) => showing(name).length > 0), "every emotion and vowel moves the face");
  showing("happy");
  drawFace("happy");
  const tracked = Object.keys(manager.customExpressionMap).filter((name) => /^(Eye|Jaw|Mouth|Brow|Cheek|Nose|Tongue)/.test(name));
  expect(tracked.length === 52, `${tracked.length} expressions are named for perfect sync`);
  const lids = new Set(blink.map((move) => move.at));
  const travel = (...names) => farthest(showing(...names).filter((move) => lids.has(move.at)));
  expect(travel("blink", "relaxed") < 1.1 * farthest(blink), "an emotion adds nothing to a blink");
  // Version 0.x has no way to say this, and its trackers turn the presets off themselves.
  if (meta.metaVersion === "1") {
    expect(travel("blink", "EyeBlinkLeft", "EyeBlinkRight") < 1.001 * farthest(blink), "nor does a tracked blink");
  }
}

function lookAt(avatar, expect) {
  const { expressionManager: manager, humanoid, lookAt } = avatar.vrm;
  const looking = (x, y, tracked = []) => {
    avatar.reset();
    lookAt.lookAt(new THREE.Vector3(x, y, 0.2).add(avatar.eyes));
    for (const name of tracked) manager.setValue(name, 1);
    avatar.vrm.update(0);
    return moved(avatar.moves());
  };
  // The back of an eyeball goes the other way.
  const front = (moves) => {
    const [depths, most] = [moves.map((move) => move.from.z), farthest(moves)];
    const middle = (Math.min(...depths) + Math.max(...depths)) / 2;
    return mean(moves.filter((move) => move.from.z > middle && move.by.length() > most / 2));
  };
  const left = looking(1, 0);
  avatar.draw("look left", avatar.eyes, 0.2 * avatar.size);
  const eye = humanoid.getRawBoneNode("leftEye");
  const [byBones, byShapes] = [eye !== null && eye.quaternion.w < 0.9999, manager?.getExpression("lookLeft")?.weight > 0];
  expect(byBones !== byShapes, `look-at drives ${byBones ? "bones" : "shapes"} alone`);
  expect(front(left).x > 0.001 && front(looking(0, 1)).y > 0.001, `the eyes follow a target, by ${mm(front(left).x)}`);
  expect(left.every((move) => move.from.distanceTo(avatar.eyes) < 0.06 * avatar.size), "and nothing else does");
  if (byShapes && avatar.vrm.meta.metaVersion === "1") {
    const tracked = ["EyeLookOutLeft", "EyeLookInRight"];
    expect(farthest(looking(1, 0, tracked)) < 1.001 * farthest(looking(0, 0, tracked)), "a tracked gaze is not doubled");
  }
}

function springs(avatar, expect) {
  const { humanoid, scene, springBoneManager: manager } = avatar.vrm;
  const swings = avatar.carriedBy([...manager.joints].map((joint) => joint.bone));
  avatar.play(2);
  const sag = farthest(avatar.moves());
  expect(sag < 0.01 * avatar.size, `at rest the springs keep their shape to ${mm(sag)}`);
  avatar.play(0.5, (time) => scene.position.set(1.4 * time, 0, 0));
  const moves = avatar.moves();
  const lag = -mean(moves.filter(swings)).x;
  expect(lag > 0.005 && lag < 0.1 * avatar.size, `at a walking pace they trail by ${mm(lag)} on average`);
  expect(farthest(moves.filter(not(swings))) < 1e-4, "and the body does not");
  avatar.draw("springs, moving right", avatar.middle.clone().add(scene.position), 1.2 * avatar.size, Math.PI - 0.3);
  avatar.play(3);
  expect(farthest(avatar.moves()) < sag + 0.002, "then they settle");

  // A collider holds off only the springs' ends, so the leg is aimed at one of those: back and in, at the cape's middle.
  const closest = () => {
    const [sign, leg] = [avatar.vrm.meta.metaVersion === "0" ? -1 : 1, humanoid.getNormalizedBoneNode("leftUpperLeg")];
    const swing = new THREE.Quaternion().setFromEuler(new THREE.Euler(0.8 * sign, 0, -0.2 * sign));
    let least = Infinity;
    avatar.reset();
    avatar.play(1.5, (time) => {
      const shin = new THREE.Line3(avatar.place("leftLowerLeg"), avatar.place("leftFoot"));
      for (const { child } of [...manager.joints].filter((joint) => joint.child)) {
        const end = child.getWorldPosition(new THREE.Vector3());
        least = Math.min(least, shin.closestPointToPoint(end, true, new THREE.Vector3()).distanceTo(end));
      }
      leg.quaternion.slerpQuaternions(new THREE.Quaternion(), swing, Math.min(time, 1));
    });
    return least;
  };
  const held = closest();
  for (const joint of manager.joints) joint.colliderGroups = [];
  const unheld = closest();
  expect(held > 0.03 && unheld < 0.015, `colliders keep their ends ${mm(held)} from a shin's bone, and not ${mm(unheld)}`);
}

export async function check({ url, plain, draws }) {
  const [avatar, findings] = [await Avatar.load(url, draws), []];
  avatar.size = avatar.rest.reduce((top, vertex) => Math.max(top, vertex.y), 0);
  avatar.middle = new THREE.Vector3(0, avatar.size / 2, 0);
  avatar.eyes = avatar.vrm.lookAt.getLookAtWorldPosition(new THREE.Vector3());
  const hasEyes = avatar.vrm.humanoid.getRawBoneNode("leftEye") || avatar.vrm.expressionManager?.getExpression("lookLeft")?.binds.length;
  const parts = plain ? [stance, humanoidClip, ...(hasEyes ? [lookAt] : [])] : [stance, humanoidClip, ownClip, expressions, lookAt, springs];
  for (const part of parts) {
    avatar.reset();
    part(avatar, (passed, text) => findings.push({ passed, text }));
  }
  return { findings, picture: draws && avatar.picture() };
}
