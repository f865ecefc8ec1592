//! An engine's skeleton, its poses, and wishes for its bones.

use std::ffi::c_char;

use glam::Quat;
use sinew_core::{Skeleton, Transform};
use sinew_runtime::{
    JointControl, Pin,
    host::{Host, HostJoint},
};

use crate::{
    memory::{self, Growable},
    status::{Result, SinewStatus},
};

/// Scales, then rotates, then moves. It will never grow, so it has no size.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewTransform {
    /// In the parent's space.
    pub position: [f32; 3],
    /// A quaternion, as x, y, z, w.
    pub rotation: [f32; 4],
    /// One on each axis leaves the size alone.
    pub scale: [f32; 3],
}

impl From<SinewTransform> for Transform {
    #[inline]
    fn from(own: SinewTransform) -> Self {
        Self { translation: own.position.into(), rotation: Quat::from_array(own.rotation), scale: own.scale.into() }
    }
}

impl From<Transform> for SinewTransform {
    fn from(own: Transform) -> Self {
        Self { position: own.translation.into(), rotation: own.rotation.into(), scale: own.scale.into() }
    }
}

/// A bone as your engine has it. Your bones need not have the order, the axes or the scales of the joints that were
/// baked, and may include others. They are matched by name, ignoring case, punctuation and namespaces if need be.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewBone {
    /// `sizeof` this struct.
    pub size: usize,
    /// In a result, it stays valid until the character is destroyed.
    pub name: *const c_char,
    /// The index of an earlier or a later bone, or -1.
    pub parent: i32,
    /// Its place in the bind pose, relative to its parent, or to the mesh if it has none. The scale has the same size on
    /// all three axes, and may mirror.
    pub rest: SinewTransform,
}

unsafe impl Growable for SinewBone {
    const NAME: &'static str = "SinewBone";
}

pub(crate) unsafe fn read_host(bones: *const SinewBone, count: usize) -> Result<Option<Host>> {
    let bones = unsafe { memory::read_each(bones, memory::within(count, Skeleton::MAX_JOINTS, "bone_count")?) }?;
    let joint = |bone: &SinewBone| {
        let name = unsafe { memory::read_text(bone.name, "a bone's name") }?.unwrap_or_default();
        Ok(HostJoint { name, parent: usize::try_from(bone.parent).ok(), rest: bone.rest.into() })
    };
    let joints = bones.iter().map(joint).collect::<Result<Vec<_>>>()?;
    Ok((count > 0).then(|| Host::new(&joints)).transpose()?)
}

/// What a correction may not change about a bone.
#[repr(u32)]
pub enum SinewPin {
    /// Nothing.
    Free = 0,
    /// Its own rotation, bit for bit. It still moves with its parent.
    Rotation = 1,
    /// Its place and direction in the mesh's space, as for a hand on a rail. The bones above it may still turn.
    Place = 2,
    /// Its place relative to the other bones that are pinned so, as for two hands on a rifle.
    Grip = 3,
}

/// Your wishes for one bone. Zero is every field's default. Of two for one bone, the later holds.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewControl {
    /// `sizeof` this struct.
    pub size: usize,
    /// In a step, the index of a bone. In a job, of one of the mesh's joints.
    pub bone: u32,
    /// A `SinewPin`.
    pub pin: u32,
    /// The share of the correction that this bone and those below it go without, from 0 to 1.
    pub fade: f32,
    /// Nonzero if the surface that this bone and those below it carry collides with nothing.
    pub left_out: u32,
}

unsafe impl Growable for SinewControl {
    const NAME: &'static str = "SinewControl";
}

/// Visits each control with its bone's index. It does not allocate.
pub(crate) unsafe fn read_controls(
    first: *const SinewControl,
    count: usize,
    bones: usize,
    mut visit: impl FnMut(usize, JointControl),
) -> Result<(), SinewStatus> {
    const PINS: [Pin; 4] = [Pin::Free, Pin::Rotation, Pin::Place, Pin::Together];
    if count > Skeleton::MAX_JOINTS {
        return Err(SinewStatus::LimitExceeded);
    }
    for row in 0..count {
        let own = unsafe { memory::read_quietly(memory::element(first, row)?) }?;
        let pin = PINS.get(own.pin as usize).filter(|_| (own.bone as usize) < bones);
        let (pin, weight) = (*pin.ok_or(SinewStatus::InvalidArgument)?, 1.0 - own.fade);
        visit(own.bone as usize, JointControl { weight, pin, left_out: own.left_out != 0 });
    }
    Ok(())
}
