//! Pictures of a face: its shapes, its parts, and a take played on it.

use rayon::prelude::*;
use sinew_core::{Error, Progress, Result};
use sinew_face::Displacement;
use sinew_formats::Capture;
use sinew_morphs::{MixSet, Morph, Shape};
use sinew_preview::{Image, Options, animate, page};

use super::{FaceOptions, Head, head::Found, portrait::Portrait};

/// The 52, the face at rest and the sealed jaw make six rows.
const COLUMNS: usize = 9;
/// The most mixes on one page.
pub(super) const MOST_MIXES: usize = 12;
/// The turns of the views that show one mix, in degrees to the character's left.
const YAWS: [f32; 3] = [0.0, 35.0, 85.0];
/// The turn of a single view. It shows what moves forward.
const SLIGHT_YAW: f32 = 14.0;
/// A take is played at this many frames a second, for at most this many seconds.
const RATE: f32 = 30.0;
const MOST_SECONDS: f32 = 20.0;

/// What a picture of a face shows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FaceView {
    /// Each of the 52 shapes.
    #[default]
    Sheet,
    /// A few shapes or mixes, large and from three sides. Each is like `jawOpen=0.5+mouthSmile`, and may name a pair,
    /// a viseme, a VRM preset or any of the mesh's own shapes.
    Mixes(Vec<String>),
    /// The parts and landmarks that are found.
    Parts,
}

/// Draws the shapes that a head has, or its parts. Hair is left out unless it moves.
pub fn preview_face(
    head: &Head,
    view: &FaceView,
    face: &FaceOptions,
    options: &Options,
    progress: &Progress,
) -> Result<Image> {
    let found = Found::new(head, face, &progress.span(0.0, 0.4))?;
    let (shapes, progress) = (found.shapes(), progress.span(0.4, 1.0));
    progress.report(0.0, "drawing the face")?;
    match view {
        FaceView::Sheet => sheet(&found, &require_shapes(shapes)?, options, &progress),
        FaceView::Parts => Ok(Portrait::new(&found).parts(&options.title, size(options))),
        FaceView::Mixes(mixes) if !(1..=MOST_MIXES).contains(&mixes.len()) => {
            Err(Error::InvalidArgument(format!("a picture shows from 1 to {MOST_MIXES} shapes or mixes")))
        }
        FaceView::Mixes(mixes) => {
            let moves: Vec<Displacement> =
                mixes.iter().map(|mix| parse(mix, &found.morphs, &shapes)).collect::<Result<_>>()?;
            let portrait = Portrait::new(&found);
            let draw = |tile: usize| {
                let (mix, yaw) = (tile % mixes.len(), YAWS[tile / mixes.len()]);
                progress.check().map(|()| portrait.draw(&moves[mix], &mixes[mix], (yaw, false), size(options)))
            };
            let tiles: Vec<Image> = (0..YAWS.len() * mixes.len()).into_par_iter().map(draw).collect::<Result<_>>()?;
            Ok(page(&options.title, "", &[], &tiles, if mixes.len() == 1 { YAWS.len() } else { mixes.len() }))
        }
    }
}

/// Plays a take on the shapes that a head has, as an animated PNG: up to 20 seconds of it, from `start`.
pub fn play_capture(
    head: &Head,
    (capture, start): (&Capture, f32),
    face: &FaceOptions,
    options: &Options,
    progress: &Progress,
) -> Result<Vec<u8>> {
    if capture.times.is_empty() || !(0.0..=capture.duration()).contains(&start) {
        let length = capture.duration();
        return Err(Error::InvalidArgument(format!("the take is {length:.1} s long, so it cannot start at {start} s")));
    }
    let found = Found::new(head, face, &progress.span(0.0, 0.1))?;
    let (shapes, portrait) = (require_shapes(found.shapes())?, Portrait::new(&found));
    let frames = ((capture.duration() - start).min(MOST_SECONDS) * RATE + 0.01) as usize + 1;
    let times: Vec<f32> = (0..frames).map(|frame| start + frame as f32 / RATE).collect();
    let draw = |frame: usize| {
        let (shape, label) = (mixed(&shapes, capture.sample(times[frame])), format!("{:.2} s", times[frame]));
        portrait.draw(&shape, &label, (SLIGHT_YAW, false), size(options))
    };
    animate(&times, draw, &progress.span(0.1, 1.0))
}

pub(super) fn sheet(
    found: &Found,
    shapes: &[Option<Displacement>],
    options: &Options,
    progress: &Progress,
) -> Result<Image> {
    let (portrait, rest) = (Portrait::new(found), Displacement::default());
    let sealed = mixed(shapes, only(&["jawOpen", "mouthClose"].map(Shape::matching).concat()));
    let mut views = vec![("at rest".to_owned(), &rest)];
    for (shape, own) in Shape::all().zip(shapes) {
        let note = own.as_ref().map_or(" (absent)", |own| if own.offsets.is_empty() { " (empty)" } else { "" });
        views.push((format!("{}{note}", shape.name()), own.as_ref().unwrap_or(&rest)));
        views.extend((shape.name() == "mouthClose").then(|| ("jawOpen+mouthClose".to_owned(), &sealed)));
    }
    let draw = |(label, shape): &(String, &Displacement)| {
        progress.check().map(|()| portrait.draw(shape, label, (SLIGHT_YAW, true), size(options) * 3 / 5))
    };
    let tiles: Vec<Image> = views.par_iter().map(draw).collect::<Result<_>>()?;
    let moving = shapes.iter().flatten().filter(|shape| !shape.offsets.is_empty()).count();
    let note = format!("{} vertices, {moving} of {} shapes", found.mesh.positions.len(), Shape::COUNT);
    Ok(page(&options.title, &note, &portrait.legend(true), &tiles, COLUMNS))
}

pub(super) fn size(options: &Options) -> usize {
    options.tile_size.clamp(*Options::TILE_SIZES.start(), *Options::TILE_SIZES.end())
}

fn require_shapes(shapes: Vec<Option<Displacement>>) -> Result<Vec<Option<Displacement>>> {
    if shapes.iter().all(Option::is_none) {
        return Err(Error::InvalidInput("the mesh has none of ARKit's shapes: run sinew face first".into()));
    }
    Ok(shapes)
}

/// Full weight on some shapes.
fn only(shapes: &[Shape]) -> [f32; Shape::COUNT] {
    std::array::from_fn(|at| f32::from(shapes.iter().any(|shape| shape.index() == at)))
}

fn mixed(shapes: &[Option<Displacement>], weights: [f32; Shape::COUNT]) -> Displacement {
    let used = shapes.iter().zip(weights).filter_map(|(shape, by)| Some((shape.as_ref().filter(|_| by != 0.0)?, by)));
    Displacement::mix(&used.collect::<Vec<_>>())
}

/// The displacement of a text such as `jawOpen=0.5+mouthSmile`.
pub(super) fn parse(text: &str, morphs: &[Morph], shapes: &[Option<Displacement>]) -> Result<Displacement> {
    let named = |name: &str| {
        let own: Vec<Shape> = Shape::matching(name).into_iter().filter(|own| shapes[own.index()].is_some()).collect();
        let arkit = || (!own.is_empty()).then(|| only(&own));
        let mut mixes = [MixSet::Visemes, MixSet::Vrm].into_iter().flat_map(MixSet::mixes);
        let weights = arkit().or_else(|| mixes.find(|mix| mix.name.eq_ignore_ascii_case(name)).map(|mix| mix.weights));
        let named = morphs.iter().find(|morph| morph.name.eq_ignore_ascii_case(name));
        named.map(Displacement::from).or(weights.map(|weights| mixed(shapes, weights)))
    };
    let term = |term: &str| {
        let (name, weight) = term.rsplit_once('=').unwrap_or((term, "1"));
        let weight = weight.trim().parse().ok().filter(|weight: &f32| weight.abs() <= 10.0);
        let weight = weight.ok_or_else(|| Error::InvalidArgument(format!("{term:?} should look like jawOpen=0.5")))?;
        let shape = named(name.trim())
            .ok_or_else(|| Error::InvalidArgument(format!("the mesh has no shape named {name:?}")))?;
        Ok((shape, weight))
    };
    let terms: Vec<(Displacement, f32)> = text.split('+').map(term).collect::<Result<_>>()?;
    Ok(Displacement::mix(&terms.iter().map(|(shape, weight)| (shape, *weight)).collect::<Vec<_>>()))
}
