//! The jobs that change a mesh: from the caller's structs to the Rust API.

use engine::{
    FaceOptions, LodLevel, LodOptions, Morph, OpenFace,
    derived::{Origin, Texture},
    files::{self, LodJob},
};
use glam::{Vec2, Vec3};

use super::{copies, face, input, output, space::Space, work::Paths};
use crate::{
    face::SinewFaceOptions,
    jobs::Work,
    memory::{self, read_array, read_each, within},
    remesh::{RemeshRequest, SinewLevel, SinewLodOptions, SinewMaterial, SinewSurface},
    results::SinewSummary,
    status::{Failure, Result},
    types::SinewMesh,
};

const MAX_TEXTURE_SIDE: usize = engine::formats::limits::MAX_TEXTURE_SIDE as usize;

pub(super) unsafe fn prepare(space: Space, request: RemeshRequest) -> Result<Work> {
    Ok(match request {
        RemeshRequest::Lods(mesh, surface, options) => {
            let (own, options) = unsafe { (Input::read(space, mesh, surface, false)?, lod_options(options)?) };
            Box::new(move |progress| {
                let made = engine::lods(&own.model(), &options, progress)?;
                let levels = made.split.into_iter().zip(0..).chain(made.levels.into_iter().zip(1..));
                let copies = levels.map(|(level, number)| copies::own(space.inverse(), &own.model(), level, number));
                let reported = output::reported(&made.report, &made.report.warnings, SinewSummary::default())?;
                Ok(copies::with(reported, copies.collect()))
            })
        }
        RemeshRequest::LodsFile(files, options) => {
            let (mut paths, options) = unsafe { (Paths::read(files)?, lod_options(options)?) };
            let job = LodJob::new(paths.require("input")?, paths.require("output")?, options);
            paths.refuse_the_rest()?;
            Box::new(move |progress| {
                let report = files::lods(&job, progress)?;
                output::reported(&report, &report.warnings, SinewSummary::default())
            })
        }
        RemeshRequest::Open(mesh, surface, options) => {
            let (own, options) = unsafe { (Input::read(space, mesh, surface, true)?, face_options(space, options)?) };
            Box::new(move |progress| {
                let opened = own.painted(|model| engine::open_face(model, &options, progress))?;
                let (morphs, OpenFace { mut model, shapes, .. }) = (opened.morphs(), opened);
                model.morphs = morphs;
                let copy = copies::own(space.inverse(), &own.model(), model, 0);
                Ok(copies::with(face::shapes(space.inverse(), shapes)?, vec![copy]))
            })
        }
        RemeshRequest::FindSealed(mesh, surface, options) => {
            let (own, options) = unsafe { (Input::read(space, mesh, surface, true)?, face_options(space, options)?) };
            Box::new(move |progress| {
                let mut sealed = own.painted(|model| engine::find_sealed(model, &options, progress))?;
                sealed.move_points(|point| space.inverse().point(point));
                let report = serde_json::json!({ "version": engine::checks::REPORT_VERSION, "sealed": sealed });
                output::reported(&report, &[], SinewSummary::default())
            })
        }
    })
}

pub(super) unsafe fn lod_options(source: *const SinewLodOptions) -> Result<LodOptions> {
    let (source, mut options) = (unsafe { memory::read(source) }?, LodOptions::default());
    let level = |own: SinewLevel| {
        let mut level = LodLevel::new(own.triangle_count);
        level.influences = (own.influences > 0).then_some(own.influences as usize);
        [level.drop_fingers, level.drop_twist, level.drop_face] =
            [own.drop_fingers, own.drop_twist, own.drop_face].map(|flag| flag != 0);
        level
    };
    let levels =
        unsafe { read_each(source.levels, within(source.level_count, LodOptions::MAX_LEVELS, "level_count")?) }?;
    (options.levels, options.split_head) = (levels.into_iter().map(level).collect(), source.split_head != 0);
    options.validate()?;
    Ok(options)
}

unsafe fn face_options(space: Space, source: *const SinewFaceOptions) -> Result<FaceOptions> {
    let source = unsafe { memory::read_or_default(source) }?;
    if source.morph_count > 0 || !source.normals.is_null() {
        return Err(Failure::argument("this job takes its morphs and normals from the surface"));
    }
    unsafe { face::face_options(space, &source) }
}

/// A mesh and its surface, in Sinew's space.
struct Input {
    own: input::Model,
    morphs: Vec<Morph>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    colours: Vec<Vec3>,
    /// Each part's colour and its index in `textures`, or nothing.
    coats: Vec<(Vec3, Option<usize>)>,
    textures: Vec<Texture>,
}

impl Input {
    unsafe fn read(
        space: Space,
        mesh: *const SinewMesh,
        surface: *const SinewSurface,
        is_painted: bool,
    ) -> Result<Self> {
        let (own, source) = unsafe { (input::model(space, mesh)?, memory::read_or_default(surface)?) };
        let count = own.mesh.positions.len();
        let rows = |array: *const f32| if array.is_null() { 0 } else { count };
        let normals: Vec<Vec3> = unsafe { read_array(source.normals.cast(), rows(source.normals), "normals") }?;
        let parts = if is_painted && !source.materials.is_null() { own.mesh.parts.len() } else { 0 };
        let (mut coats, mut textures, mut known) = (Vec::new(), Vec::new(), Vec::new());
        let mut bytes = 0;
        for material in unsafe { read_each(source.materials, parts) }? {
            let key = (material.pixels, material.width, material.height, material.channels);
            if !material.pixels.is_null() && !known.contains(&key) {
                known.push(key);
                textures.push(unsafe { texture(&material, &mut bytes) }?);
            }
            coats.push((material.colour.into(), known.iter().position(|own| *own == key)));
        }
        Ok(Self {
            morphs: unsafe { face::morphs(space, source.morphs, source.morph_count, count) }?,
            normals: normals.into_iter().map(|normal| face::turn(space, normal)).collect(),
            uvs: unsafe { read_array(source.uvs.cast(), rows(source.uvs), "uvs") }?,
            colours: unsafe { read_array(source.colours.cast(), rows(source.colours), "colours") }?,
            own,
            coats,
            textures,
        })
    }

    fn model(&self) -> engine::Model<'_> {
        let mut model = engine::Model::new(&self.own.mesh);
        (model.skeleton, model.skin, model.morphs) = (self.own.skeleton.as_ref(), self.own.skin.as_ref(), &self.morphs);
        (model.normals, model.uvs, model.colours) = (&self.normals, &self.uvs, &self.colours);
        model
    }

    fn painted<T>(&self, job: impl FnOnce(&engine::Model) -> T) -> T {
        let (mesh, mut model) = (&self.own.mesh, self.model());
        let paint = |triangle: usize, shares: Vec3| {
            let coat = self.coats.get(mesh.parts.partition_point(|part| part.triangles.end <= triangle));
            let ((colour, texture), at) =
                (*coat.unwrap_or(&(Vec3::ONE, None)), Origin { vertices: mesh.triangles[triangle], shares });
            let texel =
                texture.filter(|_| !self.uvs.is_empty()).map(|own| self.textures[own].sample(at.blend(&self.uvs)));
            colour
                * texel.unwrap_or(Vec3::ONE)
                * if self.colours.is_empty() { Vec3::ONE } else { at.blend(&self.colours) }
        };
        model.paint = Some(&paint);
        job(&model)
    }
}

/// `bytes` counts what all of a mesh's textures take.
unsafe fn texture(material: &SinewMaterial, bytes: &mut usize) -> Result<Texture> {
    let width = within(material.width as usize, MAX_TEXTURE_SIDE, "a material's width")?;
    let count = width * within(material.height as usize, MAX_TEXTURE_SIDE, "a material's height")?;
    if count == 0 || !(3..=4).contains(&material.channels) {
        return Err(Failure::argument("a material's texture needs a width, a height, and 3 or 4 channels"));
    }
    *bytes = within(*bytes + 3 * count, engine::formats::limits::MAX_BYTES, "the size of the textures")?;
    let pixels = unsafe { memory::read_rows(material.pixels.cast(), count, material.channels as usize, "pixels") }?;
    Ok(Texture { width, pixels })
}
