//! Characters in a scene, and what they do each frame.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use sinew_runtime::{Controls, Instance, JointControl, Status, Step, Transform};

use crate::{
    bones::{SinewControl, SinewTransform, read_controls},
    characters::{Loaded, SinewCharacter},
    handles::{self, with_character},
    memory::{self, Growable},
    slots,
    status::{Result, SinewStatus, guard, status_of},
};

/// In `SinewStep.flags`: do not keep the limbs out of each other.
pub const SINEW_STEP_NO_CORRECTION: u32 = 1;
/// In `SinewStep.flags`: leave twist and helper bones as the animation has them.
pub const SINEW_STEP_NO_TWIST: u32 = 2;
/// In `SinewStep.flags`: do not swing the springs.
pub const SINEW_STEP_NO_SPRINGS: u32 = 4;
/// In `SinewStep.flags`: the character was put here, and takes its springs along as they are. Large jumps are taken so
/// without it.
pub const SINEW_STEP_TELEPORTED: u32 = 8;
/// In `SinewStep.flags`: forget the last frame first, as `sinew_instance_reset` does.
pub const SINEW_STEP_RESET: u32 = 16;

/// One character in a scene. It remembers its last frame.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewInstance {
    /// Opaque. Zero is null.
    pub id: u64,
}

/// What the correction did in a step.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SinewOutcome {
    /// Nothing. Every bone but the springs, twists and helpers is as it came, bit for bit.
    Clear = 0,
    /// It turned bones, and the shapes are apart.
    Corrected = 1,
    /// It turned bones, but the frame's budget ended before the shapes were apart.
    Overlapping = 2,
}

/// One frame of one instance. Zero is the default of every field after `seconds`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewStep {
    /// `sizeof` this struct.
    pub size: usize,
    /// Whose frame it is.
    pub instance: SinewInstance,
    /// The animation's transform for each bone, never an earlier result. Rotations are corrected in place.
    pub pose: *mut SinewTransform,
    /// The transforms in `pose`.
    pub bone_count: usize,
    /// The time since its last step. Zero holds the springs still.
    pub seconds: f32,
    /// `SINEW_STEP_` bits.
    pub flags: u32,
    /// Extra room between surfaces, as a share of the mesh's longest side. Below zero they may sink in.
    pub margin: f32,
    /// The share of the correction that the whole body goes without, from 0 to 1.
    pub fade: f32,
    /// Pins, fades and what is left out, for this frame. Optional.
    pub controls: *const SinewControl,
    /// Up to 4096.
    pub control_count: usize,
    /// Where the mesh's space is in the world. Only springs use it.
    pub world_position: [f64; 3],
    /// How it is turned. All zeros is taken as no rotation.
    pub world_rotation: [f32; 4],
    /// How it is scaled. All zeros is taken as ones.
    pub world_scale: [f32; 3],
    /// Set by the call: this step's `SinewStatus`.
    pub status: u32,
    /// Set by the call: a `SinewOutcome`.
    pub outcome: u32,
    /// Zero.
    pub reserved: u32,
}

unsafe impl Growable for SinewStep {
    const NAME: &'static str = "SinewStep";
}

/// An instance, with room for a frame's arguments in the rig's order.
pub(crate) struct Occupant {
    loaded: Arc<Loaded>,
    instance: Instance,
    pose: Vec<Transform>,
    controls: Vec<JointControl>,
}

impl Occupant {
    unsafe fn step(&mut self, given: &SinewStep) -> Result<SinewOutcome, SinewStatus> {
        let (layout, has) = (&self.loaded.layout, |flag: u32| given.flags & flag != 0);
        if given.flags >= 2 * SINEW_STEP_RESET || given.reserved != 0 {
            return Err(SinewStatus::Unsupported);
        }
        if given.bone_count < layout.order.len() {
            self.instance.reset();
            return Err(SinewStatus::MissingBones);
        }
        if given.pose.is_null() {
            return Err(SinewStatus::NullPointer);
        }
        let mut step = Step::new(given.seconds);
        step.controls = Controls::new(given.margin, &[]);
        if given.control_count > 0 || given.fade != 0.0 {
            self.controls.fill(JointControl::DEFAULT);
            let set = |bone: usize, control| self.controls[layout.places[bone]] = control;
            unsafe { read_controls(given.controls, given.control_count, layout.order.len(), set) }?;
            layout.roots.iter().for_each(|&root| self.controls[root].weight *= 1.0 - given.fade.clamp(0.0, 1.0));
            step.controls.joints = &self.controls;
        }
        let rotation =
            if given.world_rotation == [0.0; 4] { Quat::IDENTITY } else { Quat::from_array(given.world_rotation) };
        let scale = if given.world_scale == [0.0; 3] { Vec3::ONE } else { given.world_scale.into() };
        step.world = Affine3A::from_scale_rotation_translation(scale, rotation.normalize(), Vec3::ZERO);
        (step.origin, step.teleported) = (given.world_position.into(), has(SINEW_STEP_TELEPORTED));
        [step.correct, step.drive, step.swing] =
            [SINEW_STEP_NO_CORRECTION, SINEW_STEP_NO_TWIST, SINEW_STEP_NO_SPRINGS].map(|flag| !has(flag));
        if has(SINEW_STEP_RESET) {
            self.instance.reset();
        }
        for (local, &bone) in self.pose.iter_mut().zip(&layout.order) {
            *local = unsafe { given.pose.add(bone).read_unaligned() }.into();
        }
        let outcome = match self.instance.step(&mut self.pose, &step) {
            Status::Clear => SinewOutcome::Clear,
            Status::Corrected => SinewOutcome::Corrected,
            Status::Overlapping => SinewOutcome::Overlapping,
            _ => return Err(SinewStatus::NotFinite),
        };
        for (local, &bone) in self.pose.iter().zip(&layout.order) {
            unsafe { (&raw mut (*given.pose.add(bone)).rotation).write_unaligned(local.rotation.into()) };
        }
        Ok(outcome)
    }
}

/// Makes an instance, with all the memory that it will need. There may be 65,536. On failure `*instance` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_instance_create(character: SinewCharacter, instance: *mut SinewInstance) -> SinewStatus {
    let cleared = unsafe { memory::put(instance, SinewInstance { id: 0 }, "instance") };
    with_character(character, |loaded| {
        cleared?;
        let pose = loaded.character.baked().rig.rest_pose();
        let controls = vec![JointControl::DEFAULT; pose.len()];
        let own =
            Occupant { loaded: loaded.clone(), instance: Instance::new(loaded.character.clone()), pose, controls };
        unsafe {
            memory::put(instance, SinewInstance { id: handles::add_instance(character, Box::new(own))? }, "instance")
        }
    })
}

/// Frees an instance, once any step that another thread has begun on it has ended.
#[unsafe(no_mangle)]
pub extern "C" fn sinew_instance_destroy(instance: SinewInstance) -> SinewStatus {
    status_of(guard(|| slots::remove(instance.id)))
}

/// Forgets the last frame, as after a cut. The next step starts cold, which takes more work, with its springs settled.
#[unsafe(no_mangle)]
pub extern "C" fn sinew_instance_reset(instance: SinewInstance) -> SinewStatus {
    let reset = |own: &mut Occupant| {
        own.instance.reset();
        Ok(())
    };
    slots::with(instance.id, reset).err().unwrap_or(SinewStatus::Ok)
}

/// Runs a frame: it turns bones until the limbs are out of each other, sets the twist and helper bones, and swings the
/// springs. It runs on the calling thread, and different instances may be stepped at the same time.
///
/// On any failure the pose is untouched. `SINEW_STATUS_INVALID_ARGUMENT` means that a control's bone or pin is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_step(step: *mut SinewStep) -> SinewStatus {
    if let Err(status) = unsafe { memory::stated_size_quietly(step) } {
        return status;
    }
    let given = unsafe { memory::read_quietly(step) };
    let done = given.and_then(|given| slots::with(given.instance.id, |own| unsafe { own.step(&given) }));
    let status = done.err().unwrap_or(SinewStatus::Ok);
    unsafe {
        (&raw mut (*step).status).write_unaligned(status as u32);
        (&raw mut (*step).outcome).write_unaligned(done.unwrap_or(SinewOutcome::Clear) as u32);
    }
    status
}

/// Runs `count` steps in order, on the calling thread. One that fails does not stop the others, and the first failure
/// is returned. To use several threads, give each a run of the array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_step_batch(steps: *mut SinewStep, count: usize) -> SinewStatus {
    let mut first = SinewStatus::Ok;
    for row in 0..count {
        let status = match unsafe { memory::element(steps, row) } {
            Ok(step) => unsafe { sinew_step(step.cast_mut()) },
            Err(status) if row == 0 => return status,
            Err(status) => status,
        };
        first = if first == SinewStatus::Ok { status } else { first };
    }
    first
}
