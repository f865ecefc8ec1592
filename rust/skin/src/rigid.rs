//! Finds the pieces that must not bend.

use crate::{
    body::Body,
    heat::{Path, Source},
    links::Link,
    row::Row,
};

/// A piece that houses a bone is a hard segment if this share of it goes to one joint.
const SEGMENT_SHARE: f32 = 0.8;
/// The same for a piece that houses no bone.
const PROP_SHARE: f32 = 0.6;
/// A piece houses a bone if this share of it sees one from the inside.
const HOUSED: f32 = 0.3;

/// Gives each hard piece a single row.
pub fn hard_pieces<'a>(
    body: &'a Body,
    rows: &[Row],
    sources: &[Source],
    _links: &[Link],
) -> Vec<(&'a crate::proxy::Piece, Row)> {
    let mut hard = Vec::new();
    let proxy = &body.proxy;
    for piece in &proxy.pieces {
        let nodes = || piece.nodes.iter().map(|&node| node as usize);
        if nodes().any(|node| proxy.rules[node].is_some()) {
            continue;
        }
        let mean = Row::blend(nodes().map(|node| (&rows[node], proxy.areas[node]))).normalised();
        let housed =
            nodes().filter(|&node| sources[node].path == Path::Inside).map(|node| proxy.areas[node]).sum::<f32>()
                / piece.area;
        let top = mean.iter().map(|(_, weight)| weight).fold(0.0, f32::max);
        if top > if housed > HOUSED { SEGMENT_SHARE } else { PROP_SHARE } {
            hard.push((piece, mean.pruned(1)));
        }
    }
    hard
}
