//! An FBX scene's takes, sampled at its frame rate, as glTF animations of its bones.

use glam::DAffine3;
use sinew_core::{Clip, Result};

use super::{failure, skeleton::Armature};
use crate::{Reader, animation::push_animation, gltf::Gltf};

pub(super) fn convert(
    gltf: &mut Gltf,
    scene: &ufbx::Scene,
    armature: &Armature,
    warnings: &mut Vec<String>,
    reader: &Reader,
) -> Result<()> {
    let rate = Some(scene.settings.frames_per_second).filter(|rate| (1.0..=240.0).contains(rate)).unwrap_or(30.0);
    let (mut frames_so_far, mut has_others) = (0_usize, false);
    for take in &scene.anim_stacks {
        let curves = || take.layers.iter().flat_map(|layer| layer.anim_props.iter());
        has_others |= curves().any(|curve| curve.element.type_ == ufbx::ElementType::BlendChannel);
        if armature.is_empty() || !curves().any(|curve| curve.element.type_ == ufbx::ElementType::Node) {
            continue;
        }
        let seconds = if reader.skips_takes { 0.0 } else { take.time_end - take.time_begin };
        let frames = ((seconds * rate).round() as usize).saturating_add(1);
        frames_so_far = frames_so_far.saturating_add(frames);
        // Each frame evaluates every node of the scene.
        Clip::check_size(&take.element.name, frames_so_far, scene.nodes.len())?;
        let pose = |frame: usize| {
            reader.progress.check()?;
            let posed =
                ufbx::evaluate_scene(scene, &take.anim, take.time_begin + frame as f64 / rate, Default::default());
            posed.map(|posed| armature.locals(&posed)).map_err(|error| failure("FBX", &error))
        };
        let poses: Vec<Vec<DAffine3>> = (0..frames).map(pose).collect::<Result<_>>()?;
        if !poses.iter().flatten().all(DAffine3::is_finite) {
            warnings.push(format!("the take {:?} has keys that are not finite, and is left out", &*take.element.name));
            continue;
        }
        let times: Vec<f32> = (0..frames).map(|frame| (frame as f64 / rate) as f32).collect();
        let joints = (0..poses[0].len()).map(|joint| (joint, poses.iter().map(|pose| pose[joint]).collect()));
        push_animation(gltf, &take.element.name, &times, joints);
    }
    warnings.extend(has_others.then(|| "the animation of the FBX file's blend shapes is not carried over".into()));
    Ok(())
}
