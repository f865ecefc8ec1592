use std::path::PathBuf;

use glam::{Vec2, Vec3};
use sinew_core::{Axis, Clip, Mesh, Result, Skeleton, Skin};
use sinew_derived::Derived;
use sinew_morphs::Morph;

use crate::{
    Paint, Sampling, animation, derive,
    error::{invalid, one_line},
    gltf::{Gltf, Layout, vrm},
    morphs, paint, patch,
};

/// The kind of file that a document came from. For a ZIP, the kind of the model inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Format {
    /// GLB or glTF.
    Gltf,
    Vrm,
    Fbx,
    Obj,
    Stl,
}

impl Format {
    /// The format that a file's extension names.
    pub(crate) fn of(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "glb" | "gltf" => Some(Self::Gltf),
            "vrm" => Some(Self::Vrm),
            "fbx" => Some(Self::Fbx),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            _ => None,
        }
    }
}

/// What a file declares about the axes of [`Document::mesh`]. Artists do not always follow it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AxisHints {
    /// Away from the floor. OBJ and STL do not say.
    pub up: Option<Axis>,
    /// The way that the character faces. Only VRM, which enforces it, says.
    pub forward: Option<Axis>,
}

/// The rig that a file came with.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceRig {
    /// Its joints at rest, in world space. A repeated or missing name is made unique here, but not in the file.
    pub skeleton: Skeleton,
    /// A row for each vertex. A rigid mesh under a joint is weighted to it. A vertex that no joint moves has no weight.
    pub skin: Skin,
    /// The joints that a VRM swings, in the skeleton's order.
    pub springs: Vec<SourceSpring>,
}

/// One joint's settings in a VRM, as `VRMC_springBone` names them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct SourceSpring {
    /// Its index in the skeleton.
    pub joint: usize,
    pub stiffness: f32,
    pub drag_force: f32,
    pub gravity_power: f32,
}

/// A character as read from a file, and all that is needed to write it back.
#[derive(Clone, Debug)]
pub struct Document {
    /// The default scene's triangles at rest, in world space, in the order of the file's meshes.
    /// A skinned mesh is in its bind pose, unless its joints are scaled to reshape it.
    /// Primitives that share vertices in the file share them here.
    pub mesh: Mesh,
    /// The file's own skeleton and weights.
    pub rig: Option<SourceRig>,
    /// What was missing or left out, one line each.
    pub warnings: Vec<String>,
    /// What the file declares about its axes.
    pub axes: AxisHints,
    /// The kind of file.
    pub format: Format,
    /// The other files that were read: buffers, material libraries and textures.
    pub sources: Vec<PathBuf>,
    pub(crate) gltf: Gltf,
    pub(crate) layout: Layout,
}

impl Document {
    pub(crate) fn new(gltf: Gltf, format: Format, mut warnings: Vec<String>) -> Result<Self> {
        let (layout, mesh, rig) = Layout::extract(&gltf, &mut warnings)?;
        let forward = vrm::forward(&gltf.json);
        let up = (!matches!(format, Format::Obj | Format::Stl)).then_some(Axis::PosY);
        let format = match format {
            Format::Gltf | Format::Vrm if forward.is_some() => Format::Vrm,
            Format::Vrm => Format::Gltf,
            other => other,
        };
        let warnings = warnings.iter().map(|warning| one_line(warning)).collect();
        Ok(Self { mesh, rig, warnings, axes: AxisHints { up, forward }, format, sources: Vec::new(), gltf, layout })
    }

    /// A GLB with this rig in place of any old one. [`Self::replacement_warnings`] says what is lost.
    /// A VRM is left without a humanoid, for [`Self::to_vrm`] or [`Self::to_glb`] to finish.
    ///
    /// Here and in the other writers, weights are normalised, and a vertex with none follows joint 0.
    pub fn with_rig(&self, skeleton: &Skeleton, skin: &Skin) -> Result<Vec<u8>> {
        patch::replace_rig(self.gltf.clone(), &self.layout, skeleton, skin)?.pack()
    }

    /// What [`Self::with_rig`] removes from this document, one line each.
    pub fn replacement_warnings(&self) -> Vec<String> {
        patch::losses(&self.gltf, &self.layout)
    }

    /// A GLB with new weights for the file's own skeleton, whose nodes and animations are untouched.
    pub fn with_weights(&self, skin: &Skin) -> Result<Vec<u8>> {
        patch::extend_rig(self.gltf.clone(), &self.layout, None, skin)?.pack()
    }

    /// Like [`Self::with_weights`], for a skeleton that starts with the file's own joints. The rest are added.
    pub fn with_added_joints(&self, skeleton: &Skeleton, skin: &Skin) -> Result<Vec<u8>> {
        patch::extend_rig(self.gltf.clone(), &self.layout, Some(skeleton), skin)?.pack()
    }

    /// One clip for each of the file's animations. One that moves no joint has no frames.
    pub fn clips(&self, sampling: Sampling) -> Result<Vec<Clip>> {
        animation::read(&self.gltf, &self.layout, self.skeleton()?, sampling)
    }

    /// A GLB whose animations have these clips' rotations. The clips are [`Self::clips`], with rotations changed.
    ///
    /// A joint that no frame turns keeps its curve. Any other gets a key at each frame, which is the file's own
    /// wherever the rotation is unchanged.
    pub fn with_clips(&self, clips: &[Clip]) -> Result<Vec<u8>> {
        animation::write(&self.gltf, &self.layout, self.skeleton()?, clips)?.pack()
    }

    /// A GLB with these clips of its skeleton after its own animations. A name that is taken gets a number.
    pub fn with_added_clips(&self, clips: &[Clip]) -> Result<Vec<u8>> {
        animation::add(&self.gltf, &self.layout, self.skeleton()?, clips)?.pack()
    }

    /// The colours of its surface.
    pub fn paint(&self) -> Result<Paint<'_>> {
        Paint::new(&self.gltf, &self.layout, &self.mesh)
    }

    /// The named morph targets, joined by name across meshes, without their normals. Then come a VRM's expressions
    /// that move vertices, under names such as `VRM:blink`.
    pub fn morphs(&self) -> Result<Vec<Morph>> {
        morphs::read(&self.gltf, &self.layout)
    }

    /// Each vertex's unit normal in the world, or zero where the file has none.
    pub fn normals(&self) -> Result<Vec<Vec3>> {
        morphs::normals(&self.gltf, &self.layout)
    }

    /// A GLB with these morph targets after its own. One of its own with the same name, in any case, is replaced.
    ///
    /// A VRM also gets an expression for each ARKit shape, and those of its presets that do nothing are mixed from them.
    pub fn with_morphs(&self, morphs: &[Morph]) -> Result<Vec<u8>> {
        morphs::write(&self.gltf, &self.layout, morphs)?.pack()
    }

    /// A GLB with a changed copy in place of the mesh. `skin` is the copy's, for the file's own skeleton.
    ///
    /// The file's morph targets are carried over, and `added` are the copy's own, as for [`Self::with_morphs`].
    pub fn with_copy(&self, copy: &Derived, skin: Option<&Skin>, added: &[Morph]) -> Result<Vec<u8>> {
        derive::write((&self.gltf, &self.layout, &self.mesh), copy, skin, added)?.pack()
    }

    /// Each vertex's first texture coordinates and its colour. Either list is empty if no vertex has any.
    pub fn uvs_and_colours(&self) -> Result<(Vec<Vec2>, Vec<Vec3>)> {
        paint::uvs_and_colours(&self.gltf, &self.layout)
    }

    fn skeleton(&self) -> Result<&Skeleton> {
        self.rig.as_ref().map(|rig| &rig.skeleton).ok_or_else(|| invalid("the file holds no skeleton"))
    }
}
