//! Meshes, joints and the enums that describe them.

use std::ffi::c_char;

use crate::memory::Growable;

/// A signed axis of your space.
#[repr(u32)]
#[allow(missing_docs)]
pub enum SinewAxis {
    /// Detect it.
    Auto = 0,
    PositiveX = 1,
    NegativeX = 2,
    PositiveY = 3,
    NegativeY = 4,
    PositiveZ = 5,
    NegativeZ = 6,
}

/// How a body is laid out. Wings, tails and long necks are added to any plan that has them.
#[repr(u32)]
pub enum SinewPlan {
    /// Detect it.
    Auto = 0,
    /// Two legs.
    Biped = 1,
    /// Four legs under a level trunk.
    Quadruped = 2,
    /// Wings in place of arms.
    Avian = 3,
    /// A swimming body with fins.
    Aquatic = 4,
    /// One long body with no limbs.
    Serpent = 5,
    /// Six legs.
    Hexapod = 6,
    /// Eight legs.
    Octopod = 7,
    /// A general tree that follows the shape.
    Other = 8,
}

/// What drives a joint.
#[repr(u32)]
pub enum SinewJointKind {
    /// Animation.
    Body = 0,
    /// Physics: it swings behind its parent.
    Spring = 1,
    /// A share of its limb's roll.
    Twist = 2,
    /// Nothing, or a blend of its neighbours.
    Helper = 3,
}

/// A joint at rest, at unit scale. Joints that a job returned can be passed back as they are.
///
/// Rotations are quaternions, as x, y, z, w. A joint's own axes are converted along with the world's, as an engine's
/// glTF importer does, so a joint that lines up with the world does so in every space.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewJoint {
    /// `sizeof` this struct.
    pub size: usize,
    /// Unique in its skeleton. In a result, this and `role` stay valid until the job is destroyed.
    pub name: *const c_char,
    /// What it is, whatever its name: "hips", "left_lower_arm", "spine.2", "right_leg1.3". Null if that is not known.
    pub role: *const c_char,
    /// The index of an earlier joint, or -1.
    pub parent: i32,
    /// A `SinewJointKind`.
    pub kind: u32,
    /// Nonzero if it must get no weight, as with a root on the floor.
    pub weightless: u32,
    /// Nonzero if `tail` is set.
    pub has_tail: u32,
    /// Where it pivots, in the mesh's space.
    pub position: [f32; 3],
    /// Its axes in the mesh's space. All zeros is taken as no rotation.
    pub rotation: [f32; 4],
    /// Where its bone ends, in the mesh's space.
    pub tail: [f32; 3],
    /// `position` in its parent's space. This and the fields below are ignored in input.
    pub local_position: [f32; 3],
    /// `rotation` in its parent's space.
    pub local_rotation: [f32; 4],
    /// From the mesh's space to the joint's. The translation is in elements 12, 13 and 14, as in glTF, Unity and
    /// Unreal.
    pub inverse_bind: [f32; 16],
    /// The length of its bone, or zero without a tail.
    pub length: f32,
}

unsafe impl Growable for SinewJoint {
    const NAME: &'static str = "SinewJoint";
}

/// A submesh. Edits and reports refer to parts by name.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewPart {
    /// `sizeof` this struct.
    pub size: usize,
    /// May be null.
    pub name: *const c_char,
    /// Its material's name. May be null.
    pub material: *const c_char,
    /// The start of its run of the mesh's vertices.
    pub first_vertex: usize,
    /// The length of that run.
    pub vertex_count: usize,
    /// The start of its run of the mesh's triangles.
    pub first_triangle: usize,
    /// The length of that run.
    pub triangle_count: usize,
}

unsafe impl Growable for SinewPart {
    const NAME: &'static str = "SinewPart";
}

/// A whole character at rest, and any rig that it has. It need not be welded, closed or consistently wound.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewMesh {
    /// `sizeof` this struct.
    pub size: usize,
    /// x, y and z for each vertex.
    pub positions: *const f32,
    /// Bytes from one position to the next, up to 4096. Zero means 12.
    pub position_stride: usize,
    /// Up to 30 million.
    pub vertex_count: usize,
    /// Three vertices for each triangle. They count from the start of `positions`, whatever their part.
    pub indices: *const u32,
    /// Up to 20 million.
    pub triangle_count: usize,
    /// Optional.
    pub parts: *const SinewPart,
    /// Up to 65,536. Zero makes the mesh one part.
    pub part_count: usize,
    /// Its skeleton, with parents before their children. Optional.
    pub joints: *const SinewJoint,
    /// Up to 4096, or zero for no skeleton.
    pub joint_count: usize,
    /// Slots for each vertex in the two arrays below, from 1 to 8, or zero for no weights.
    pub influences: usize,
    /// The joint in each slot.
    pub weight_joints: *const u16,
    /// The weight in each slot, in any order. Each vertex's are scaled to sum to one.
    pub weights: *const f32,
}

unsafe impl Growable for SinewMesh {
    const NAME: &'static str = "SinewMesh";
}

/// The paths of a job on files. A job refuses a path that it has no use for.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewFiles {
    /// `sizeof` this struct.
    pub size: usize,
    /// A GLB, glTF, VRM, FBX, OBJ or STL file, or a ZIP of one.
    pub input: *const c_char,
    /// The GLB, VRM or FBX to write, or a preview job's PNG. It is written whole or not at all, never over an input.
    pub output: *const c_char,
    /// Rig, skin and face: a PNG sheet to write as well. Optional.
    pub preview: *const c_char,
    /// Rig, skin, face and check: an edits file, in place of the options' `edits`. Optional.
    pub edits: *const c_char,
    /// Rig: a file that holds the studio's skeleton, in place of the options' `skeleton`. Optional.
    pub skeleton: *const c_char,
    /// Skin: a rigged file whose skeleton and weights are copied to the input. Optional.
    pub weights_from_file: *const c_char,
    /// Skin: the name of the input's part whose weights are copied to its other parts. Optional.
    pub weights_from_part: *const c_char,
    /// Rig: a file that holds an edited skeleton, in place of the options' `prefix`. Optional.
    pub prefix: *const c_char,
}

unsafe impl Growable for SinewFiles {
    const NAME: &'static str = "SinewFiles";
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, prefix);
}
