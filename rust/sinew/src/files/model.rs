//! A document as the jobs on faces and levels of detail take it.

use glam::{Vec2, Vec3};
use sinew_core::{Frame, Result};
use sinew_formats::Document;
use sinew_morphs::Morph;

use crate::Model;

/// What a [`Model`] borrows from a document.
pub(super) struct Loaded<'a> {
    document: &'a Document,
    pub morphs: Vec<Morph>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    colours: Vec<Vec3>,
}

impl<'a> Loaded<'a> {
    pub fn new(document: &'a Document) -> Result<Self> {
        let (uvs, colours) = document.uvs_and_colours()?;
        Ok(Self { document, morphs: document.morphs()?, normals: document.normals()?, uvs, colours })
    }

    pub fn model(&self) -> Model<'_> {
        let (Document { mesh, rig, axes, .. }, Self { morphs, normals, uvs, colours, .. }) = (self.document, self);
        let frame = axes.up.zip(axes.forward).map(|(up, forward)| Frame { up: up.vector(), forward: forward.vector() });
        let (skeleton, skin) = rig.as_ref().map(|rig| (&rig.skeleton, &rig.skin)).unzip();
        Model { mesh, skeleton, skin, morphs, normals, uvs, colours, paint: None, frame }
    }

    /// Runs a job on the model with its colours, which take time to decode.
    pub fn painted<T>(&self, warnings: &mut Vec<String>, job: impl FnOnce(Model) -> Result<T>) -> Result<T> {
        let paint = self.document.paint()?;
        warnings.extend(
            paint.lacks_a_texture().then(|| "only PNG and JPEG textures are searched for a painted face".into()),
        );
        job(Model { paint: Some(&|triangle, shares| paint.colour(triangle, shares)), ..self.model() })
    }
}
