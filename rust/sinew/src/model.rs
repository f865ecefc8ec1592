//! What the jobs that change a mesh take and give.

use glam::{Vec2, Vec3};
use sinew_core::{Error, Frame, Mesh, Result, Skeleton, Skin};
use sinew_derived::{Derived, Painter};
use sinew_morphs::Morph;
use sinew_rig::{Rows, validate_skin};

use crate::{Head, space::Space};

/// A character with all that is known of its surface. Each list has a row for each vertex, or is empty.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Model<'a> {
    /// The mesh at rest. Its parts must cover its triangles in order.
    pub mesh: &'a Mesh,
    /// Its joints.
    pub skeleton: Option<&'a Skeleton>,
    /// Its weights, which need the joints.
    pub skin: Option<&'a Skin>,
    /// The shapes that it has.
    pub morphs: &'a [Morph],
    /// Its normals.
    pub normals: &'a [Vec3],
    /// Its first texture coordinates. Levels of detail keep their seams.
    pub uvs: &'a [Vec2],
    /// Its linear vertex colours.
    pub colours: &'a [Vec3],
    /// Its base colour, in which a painted face is found.
    pub paint: Option<Painter<'a>>,
    /// Which way it stands and looks, if that is known.
    pub frame: Option<Frame>,
}

impl<'a> Model<'a> {
    /// A mesh and nothing more.
    pub fn new(mesh: &'a Mesh) -> Self {
        let (skeleton, skin, paint, frame) = Default::default();
        Self { mesh, skeleton, skin, morphs: &[], normals: &[], uvs: &[], colours: &[], paint, frame }
    }

    pub(crate) fn head(&self) -> Head<'a> {
        let Self { mesh, morphs, normals, skeleton, frame, .. } = *self;
        Head { mesh, morphs, normals, skeleton, frame }
    }

    /// Checks it, and gives its working space.
    pub(crate) fn checked(&self) -> Result<Space> {
        let (space, count) = (Space::around(self.mesh)?, self.mesh.positions.len());
        let refuse = |cause: &str| Err(Error::InvalidArgument(cause.into()));
        let end =
            self.mesh.parts.iter().try_fold(0, |end, part| (part.triangles.start == end).then_some(part.triangles.end));
        if end != Some(self.mesh.triangles.len()) {
            return refuse("the mesh's parts must cover its triangles in order");
        }
        if [self.normals.len(), self.uvs.len(), self.colours.len()].iter().any(|&rows| rows != 0 && rows != count) {
            return refuse("normals, texture coordinates and colours need a row for each vertex");
        }
        self.morphs.iter().try_for_each(|morph| morph.validate(count))?;
        self.skeleton.map_or(Ok(()), Skeleton::validate)?;
        match (self.skeleton, self.skin) {
            (None, Some(_)) => refuse("the mesh has weights but no joints"),
            (Some(skeleton), Some(skin)) => validate_skin(skin, count, skeleton.joints.len()).map(|()| space),
            _ => Ok(space),
        }
    }
}

/// A changed copy of a [`Model`], on the same skeleton.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remeshed {
    /// Its mesh, and the map back to the source's.
    pub copy: Derived,
    /// Its weights, if the source has any.
    pub skin: Option<Skin>,
    /// The source's shapes, on it.
    pub morphs: Vec<Morph>,
}

impl Remeshed {
    /// `skin` is for the source's vertices.
    pub(crate) fn new(model: &Model, copy: Derived, skin: Option<&Skin>) -> Self {
        let carried = |skin: &Skin| {
            let mut rows = Rows::new(skin.influences);
            copy.vertices.iter().for_each(|vertex| rows.push(vertex.place.weights(skin)));
            rows.skin
        };
        Self { skin: skin.map(carried), morphs: copy.carry(model.morphs, model.mesh.positions.len()), copy }
    }
}

impl Space {
    /// A copy that was made in working space, in the caller's.
    pub(crate) fn restore_copy(self, mut copy: Derived) -> Derived {
        for (vertex, position) in copy.vertices.iter_mut().zip(&mut copy.mesh.positions) {
            *position = self.restore_point(*position);
            vertex.position = *position;
        }
        copy
    }

    pub(crate) fn morphs(self, morphs: &[Morph]) -> Vec<Morph> {
        let scaled = |morph: &Morph| Morph {
            offsets: morph.offsets.iter().map(|at| (at.0, at.1 * self.scale())).collect(),
            ..Morph::new(&morph.name, Vec::new())
        };
        morphs.iter().map(scaled).collect()
    }
}
