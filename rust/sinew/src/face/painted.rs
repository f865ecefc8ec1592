//! Pictures of a face in its own colours.

use glam::{Vec3, vec3};
use sinew_core::{Bounds, Error, Frame, Progress, Result};
use sinew_face::Displacement;
use sinew_geometry::distance_to_segment;
use sinew_morphs::Shape;
use sinew_motion::follow::{Camera, still};
use sinew_open::{Contours, Survey};
use sinew_preview::{Colour, Image, Options, page};

use super::{FaceOptions, open::with_survey, picture};
use crate::Model;

const YAWS: [f32; 2] = [0.0, 40.0];
const FIELD_OF_VIEW: f32 = 12.0;
const CONTOUR: Colour = vec3(0.0, 1.0, 0.2);
const HANDLE: Colour = vec3(0.0, 0.5, 1.0);

/// Draws mixes of a face's shapes, as [`super::FaceView::Mixes`] names them, from two sides.
///
/// With none it draws the face at rest, with the lines along which [`super::open_face`] would cut it.
pub fn preview_painted(
    model: &Model,
    mixes: &[String],
    face: &FaceOptions,
    options: &Options,
    progress: &Progress,
) -> Result<Image> {
    if mixes.len() > picture::MOST_MIXES {
        return Err(Error::InvalidArgument(format!("a picture shows at most {} shapes or mixes", picture::MOST_MIXES)));
    }
    let own = |shape: Shape| model.morphs.iter().find(|morph| Shape::spelled(&morph.name) == Some(shape));
    let shapes: Vec<_> = Shape::all().map(|shape| own(shape).map(Displacement::from)).collect();
    let mut moves: Vec<Displacement> =
        mixes.iter().map(|mix| picture::parse(mix, model.morphs, &shapes)).collect::<Result<_>>()?;
    moves.resize(moves.len().max(1), Displacement::default());
    let draw = |survey: &Survey, space: crate::space::Space| {
        let (face, mesh) = (survey.space(), space.mesh(model.mesh));
        let contours = if mixes.is_empty() { survey.contours() } else { Contours::default() };
        let lines = contours.lids.as_flattened().iter().chain([&contours.lips]);
        let lines: Vec<(Bounds, &Vec<Vec3>)> = lines.map(|line| (Bounds::of(line.iter().copied()), line)).collect();
        let colour = |triangle: usize, shares: Vec3| {
            let at = sinew_derived::Origin { vertices: mesh.triangles[triangle], shares }.blend(&mesh.positions);
            let is_on = |(bounds, line): &(Bounds, &Vec<Vec3>)| {
                let is_near = !line.is_empty() && at.clamp(bounds.min, bounds.max).distance(at) < 0.03 * face.unit;
                is_near && line.windows(2).any(|two| distance_to_segment([two[0], two[1]], at) < 0.007 * face.unit)
            };
            match model.paint {
                _ if contours.handles.iter().any(|handle| handle.1.distance(at) < 0.018 * face.unit) => HANDLE,
                _ if lines.iter().any(is_on) => CONTOUR,
                Some(paint) => 1.3 * paint(triangle, shares),
                None => Vec3::splat(0.8),
            }
        };
        let frame = Frame { up: face.axes.y_axis, forward: face.axes.z_axis };
        let window = [vec3(-1.2, 0.7, 0.0), vec3(1.2, -2.0, 0.0)].map(|corner| face.world(corner));
        let (size, mut tiles) = (picture::size(options), Vec::new());
        for (yaw, shape) in YAWS.into_iter().flat_map(|yaw| moves.iter().map(move |shape| (yaw, shape))) {
            progress.report(0.4 + 0.6 * tiles.len() as f32 / (YAWS.len() * moves.len()) as f32, "drawing the face")?;
            let (mut points, camera) =
                (mesh.positions.clone(), Camera::orbit(&window, frame, [yaw, 0.0], FIELD_OF_VIEW, 1.0));
            shape.add_to(&mut points, space.scale());
            tiles.push(Image::from_pixels(
                size,
                still((&points, model.normals, &mesh.triangles), colour, &camera, [size; 2]),
            ));
        }
        let legend = [("cut", CONTOUR), ("landmark", HANDLE)].into_iter().filter(|_| !contours.handles.is_empty());
        let columns = if moves.len() == 1 { YAWS.len() } else { moves.len() };
        Ok(page(&options.title, &mixes.join(", "), &legend.collect::<Vec<_>>(), &tiles, columns))
    };
    with_survey(model, face, &progress.span(0.0, 0.4), draw)
}
