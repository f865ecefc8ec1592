//! The options of each job.

use std::{ffi::c_char, mem::offset_of, ptr};

use crate::{
    export::SinewExportOptions,
    face::SinewFaceOptions,
    memory::{self, Growable},
    motion::SinewGaitOptions,
    remesh::SinewLodOptions,
    status::{SinewStatus, guard, status_of},
    types::SinewJoint,
};

const DEFAULT_INFLUENCES: u32 = 4;

/// How a skeleton or its weights are found.
#[repr(u32)]
pub enum SinewMethod {
    /// The best that the library has.
    Auto = 0,
    /// From the mesh's volume and symmetry. It needs no data.
    Geometric = 1,
    /// UniRig's published networks. The library never downloads them: `sinew models pull unirig` does.
    Unirig = 2,
    /// Puppeteer's published networks. Its skin model is for non-commercial use only.
    Puppeteer = 3,
    /// Sinew's own networks, which revise the geometric result. Their weights are part of the library.
    Learned = 4,
}

/// Where networks run.
#[repr(u32)]
pub enum SinewDevice {
    /// On CUDA, or on the CPU if that fails for any reason. `SINEW_METHOD_LEARNED` takes the CPU. In a summary: no
    /// network ran.
    Auto = 0,
    /// On the CPU.
    Cpu = 1,
    /// On CUDA, or the job fails with `SINEW_STATUS_DEVICE`.
    Cuda = 2,
}

/// How the CPU stores a network's weights. CUDA always stores half precision.
#[repr(u32)]
#[allow(missing_docs)]
pub enum SinewPrecision {
    F16 = 0,
    F32 = 1,
    Int8 = 2,
}

/// How a network's skeleton is searched for.
#[repr(u32)]
pub enum SinewSearch {
    /// As its authors do: 15 sampled beams for UniRig, and greedily for Puppeteer.
    Published = 0,
    /// The likeliest token at each step. It is the fastest.
    Greedy = 1,
    /// Beam search.
    Beams = 2,
    /// Beam search with candidates drawn at random.
    Sampled = 3,
}

/// How networks run. Zero is every field's default.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewNetworkOptions {
    /// `sizeof` this struct.
    pub size: usize,
    /// The folder of checkpoints. By default that of the environment variable SINEW_MODELS, or else the one that
    /// `sinew models pull` fills. A job whose model is absent fails with `SINEW_STATUS_IO`.
    pub models: *const c_char,
    /// Picks the points that a network sees, and the draws of a sampled search.
    pub seed: u64,
    /// A `SinewDevice`.
    pub device: u32,
    /// A `SinewPrecision`.
    pub precision: u32,
    /// A `SinewSearch`.
    pub search: u32,
    /// The beams of `SINEW_SEARCH_BEAMS` and `SINEW_SEARCH_SAMPLED`. Zero means 4.
    pub beams: u32,
    /// The path of fine-tuned weights for `SINEW_METHOD_LEARNED`, in place of those in the library.
    pub weights: *const c_char,
}

unsafe impl Growable for SinewNetworkOptions {
    const NAME: &'static str = "SinewNetworkOptions";
    const FIRST_SIZE: usize = offset_of!(Self, weights);
}

/// Whose names, hierarchy and bone axes the skeleton gets.
#[repr(u32)]
#[allow(missing_docs)]
pub enum SinewNames {
    Mixamo = 0,
    Unity = 1,
    Unreal = 2,
    Vrm = 3,
    /// Character Creator 4.
    Cc4 = 4,
    Tripo = 5,
}

/// What a rig job does with input that has a skeleton.
#[repr(u32)]
pub enum SinewExistingRig {
    /// Fail with `SINEW_STATUS_ALREADY_RIGGED`.
    Refuse = 0,
    /// Make a new rig. Regions that the edits lock keep their old weights.
    Replace = 1,
    /// Add only the chains that it lacks. Its joints come first in the result. It has to have weights.
    Keep = 2,
}

/// How to rig.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewRigOptions {
    /// `sizeof` this struct.
    pub size: usize,
    /// A `SinewMethod`.
    pub method: u32,
    /// A `SinewPlan`.
    pub plan: u32,
    /// A `SinewAxis`: this character's up, if it should not be detected.
    pub up: u32,
    /// A `SinewAxis`: the way that it faces, if that should not be detected.
    pub forward: u32,
    /// A `SinewNames`.
    pub names: u32,
    /// A `SinewExistingRig`.
    pub existing_rig: u32,
    /// Nonzero gives arms and legs twist bones. Off by default.
    pub twist: u32,
    /// Nonzero gives joints to hair, capes, skirts, jaws, eyes and shoulder plates. On by default.
    pub attachments: u32,
    /// The most joints, counting the root. Zero, the default, sets no budget.
    pub max_bones: u32,
    /// The most joints that move one vertex, from 1 to 8. By default 4.
    pub influences: u32,
    /// The text of an edits file, which pins joints, adds or drops chains, and binds regions. Optional.
    pub edits: *const c_char,
    /// The studio's own skeleton, to be fitted with its names, parents and order unchanged. Optional.
    pub skeleton: *const SinewJoint,
    /// Its joints, or zero.
    pub skeleton_joint_count: usize,
    /// Names that new joints must not take, such as those of your scene's other nodes. Optional.
    pub reserved_names: *const *const c_char,
    /// Up to 65,536.
    pub reserved_name_count: usize,
    /// How networks run. Optional.
    pub networks: *const SinewNetworkOptions,
    /// An edited skeleton, from which a network generates the rest. Its joints keep their places. Optional.
    pub prefix: *const SinewJoint,
    /// Its joints, or zero.
    pub prefix_joint_count: usize,
    /// A `SinewMethod` for the weights. The default follows `method`, but takes Sinew's own weights, with a warning,
    /// where Puppeteer's skin model is absent.
    pub skin_method: u32,
    /// What a job on a file or a folder does after rigging. Optional. On arrays, each of those is a job of its own.
    pub steps: *const SinewRigSteps,
}

/// The further steps of `sinew rig`. Each is taken if its options are not null. Start it as `{sizeof it}`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewRigSteps {
    /// `sizeof` this struct.
    pub size: usize,
    /// The 52 shapes.
    pub face: *const SinewFaceOptions,
    /// An idle and gaits. They take the rig's `up` and `forward`.
    pub gaits: *const SinewGaitOptions,
    /// Levels of detail, in files beside the output.
    pub lods: *const SinewLodOptions,
    /// How a VRM is written, if not by default.
    pub vrm: *const SinewExportOptions,
    /// Nonzero to open a painted face for its shapes.
    pub open_face: u32,
}

unsafe impl Growable for SinewRigSteps {
    const NAME: &'static str = "SinewRigSteps";
}

unsafe impl Growable for SinewRigOptions {
    const NAME: &'static str = "SinewRigOptions";
    const FIRST_SIZE: usize = offset_of!(Self, networks);

    fn defaults() -> Self {
        // SAFETY: any bits are valid.
        Self { attachments: 1, influences: DEFAULT_INFLUENCES, ..unsafe { std::mem::zeroed() } }
    }
}

/// How to weight a mesh to a skeleton that it already has.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewSkinOptions {
    /// `sizeof` this struct.
    pub size: usize,
    /// The most joints that move one vertex, from 1 to 8. By default 4.
    pub influences: u32,
    /// The text of an edits file. Only its regions apply. Optional.
    pub edits: *const c_char,
    /// How a network runs. Optional.
    pub networks: *const SinewNetworkOptions,
    /// A `SinewMethod`. A job that copies weights takes no network.
    pub method: u32,
}

unsafe impl Growable for SinewSkinOptions {
    const NAME: &'static str = "SinewSkinOptions";
    const FIRST_SIZE: usize = offset_of!(Self, networks);

    fn defaults() -> Self {
        Self { size: 0, influences: DEFAULT_INFLUENCES, edits: ptr::null(), networks: ptr::null(), method: 0 }
    }
}

/// How to draw a preview.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SinewPreviewOptions {
    /// `sizeof` this struct.
    pub size: usize,
    /// The side of each view in pixels, from 128 to 2048. By default 400.
    pub tile_size: u32,
    /// A `SinewAxis`: the character's up. Set both this and `forward`, or neither, which takes them from the skeleton
    /// or else from your space. A job on a file takes neither.
    pub up: u32,
    /// A `SinewAxis`: the way that it faces.
    pub forward: u32,
    /// The heading. Optional.
    pub title: *const c_char,
}

unsafe impl Growable for SinewPreviewOptions {
    const NAME: &'static str = "SinewPreviewOptions";

    fn defaults() -> Self {
        Self { size: 0, tile_size: 400, up: 0, forward: 0, title: ptr::null() }
    }
}

/// Fills options with their defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_rig_options_default(options: *mut SinewRigOptions, size: usize) -> SinewStatus {
    status_of(guard(|| unsafe { memory::write(options, size, &Growable::defaults()) }))
}

/// Fills options with their defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_skin_options_default(options: *mut SinewSkinOptions, size: usize) -> SinewStatus {
    status_of(guard(|| unsafe { memory::write(options, size, &Growable::defaults()) }))
}

/// Fills options with their defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_preview_options_default(options: *mut SinewPreviewOptions, size: usize) -> SinewStatus {
    status_of(guard(|| unsafe { memory::write(options, size, &Growable::defaults()) }))
}
