//! The face jobs, on a small anime head.

#[allow(dead_code)]
#[path = "../../../face/tests/face/heads.rs"]
mod heads;
mod open;
#[path = "../../../../tests/painted_bust.rs"]
mod painted_bust;
mod real;
mod reuse;
mod shapes;

use std::sync::LazyLock;

use sinew::{glam::Vec3, *};

static MESH: LazyLock<Mesh> = LazyLock::new(|| heads::Head::new(heads::Eyes::Hole, heads::Lips::Touching).mesh);
/// The head's shapes with the default options. Tests also pass them off as an artist's.
static PLAIN: LazyLock<FaceShapes> = LazyLock::new(|| made(&[], |_| ()));

fn head(morphs: &[Morph]) -> Head<'_> {
    let mut head = Head::new(&MESH);
    head.morphs = morphs;
    head
}

fn options(change: impl FnOnce(&mut FaceOptions)) -> FaceOptions {
    let mut options = FaceOptions::default();
    change(&mut options);
    options
}

fn made(morphs: &[Morph], change: impl FnOnce(&mut FaceOptions)) -> FaceShapes {
    face(&head(morphs), &options(change), &Progress::default()).unwrap()
}

fn index(name: &str) -> usize {
    Shape::named(name).unwrap().index()
}

fn dense(morphs: &[&Morph]) -> Vec<Vec3> {
    let mut rows = vec![Vec3::ZERO; MESH.positions.len()];
    morphs.iter().flat_map(|morph| &morph.offsets).for_each(|&(vertex, offset)| rows[vertex as usize] += offset);
    rows
}

/// A sum of the plain shapes or pairs, under another name.
fn artists(name: &str, shapes: &[(&str, f32)]) -> Morph {
    let each = shapes.iter().flat_map(|&(name, by)| Shape::matching(name).into_iter().map(move |shape| (shape, by)));
    let offsets =
        each.flat_map(|(shape, by)| PLAIN.morphs[shape.index()].offsets.iter().map(move |at| (at.0, at.1 * by)));
    let rows = dense(&[&Morph::new(name, offsets.collect())]);
    Morph::new(name, (0..).zip(rows).filter(|at| at.1 != Vec3::ZERO).collect())
}

/// The greatest difference between two sums of shapes.
fn gap(a: &[&Morph], b: &[&Morph]) -> f32 {
    dense(a).into_iter().zip(dense(b)).map(|(a, b)| a.distance(b)).fold(0.0, f32::max)
}

/// What a shape is made of, or nothing if it is not reused.
fn sources(made: &FaceShapes, name: &str) -> String {
    made.report.shapes.iter().find(|shape| shape.name == name).unwrap().from.join("+")
}
