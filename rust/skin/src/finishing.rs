//! From weights on the proxy to a [`Skin`] on the source's vertices.

use sinew_core::{Binding, Progress, Result, Skin};

use crate::{
    Fit,
    body::Body,
    proxy::NO_NODE,
    rigid,
    row::{Row, skin_of},
};

impl Body<'_> {
    /// Averages per-vertex weights onto the nodes. A joint that may not move the body passes its weight up.
    pub fn gather(&self, raw: &Skin) -> Vec<Row> {
        let bones = &self.bones;
        let moves_body = |&joint: &usize| bones.moves_body(joint);
        let heirs: Vec<_> =
            (0..bones.reserved.len()).map(|joint| bones.skeleton.lineage(joint).find(moves_body)).collect();
        let mut rows = vec![Row::default(); self.proxy.positions.len()];
        for (vertex, &point) in self.surface.point_of_vertex.iter().enumerate() {
            let node = self.proxy.node_of_point[self.sewn_to[point as usize] as usize];
            if node != NO_NODE {
                let row: Row = raw.of(vertex).filter_map(|(joint, weight)| Some((heirs[joint]?, weight))).collect();
                row.normalised().iter().for_each(|(joint, weight)| rows[node as usize].add(joint, weight));
            }
        }
        rows.iter().map(Row::normalised).collect()
    }

    /// Applies everything that follows smoothing, and hands each point's weights to its source vertices.
    pub fn finish(&self, fit: &Fit, smooth: &[Row], progress: &Progress) -> Result<Skin> {
        self.finish_around(&rigid::hard_rows(self, fit, smooth), fit, smooth, progress)
    }

    /// The same, when each piece is already known to be hard or not.
    pub fn finish_around(&self, hard: &[Option<Row>], fit: &Fit, smooth: &[Row], progress: &Progress) -> Result<Skin> {
        progress.report(0.0, "finishing weights")?;
        let spread = |(row, &position)| self.bones.twists.spread(row, position);
        let mut rows: Vec<Row> = smooth.iter().zip(&self.proxy.positions).map(spread).collect();
        for (piece, row) in self.proxy.pieces.iter().zip(hard) {
            let Some(row) = row else { continue };
            let row = self.bones.twists.spread(row, self.proxy.centre(piece)).pruned(row.iter().count());
            piece.nodes.iter().for_each(|&node| rows[node as usize] = row);
        }
        fit.chains.apply(&mut rows);
        progress.check()?;

        let of_points = skin_of(self.points.len(), self.influences, progress, |point| {
            self.row_of(&rows, self.sewn_to[point] as usize)
        })?;
        let point_of_vertex = &self.surface.point_of_vertex;
        let skin = skin_of(point_of_vertex.len(), self.influences, progress, |vertex| {
            of_points.of(point_of_vertex[vertex] as usize).collect()
        })?;
        progress.report(1.0, "finishing weights")?;
        Ok(skin)
    }

    fn row_of(&self, rows: &[Row], point: usize) -> Row {
        let (rule, position) = (self.rules.of_point[point], self.points[point]);
        if let Some(row) = self.rules.fixed(rule) {
            let sums_to_one = (row.iter().map(|(_, weight)| weight).sum::<f32>() - 1.0).abs() < 1e-5;
            let row = if sums_to_one { row } else { row.normalised() };
            return if row.iter().count() <= self.influences { row } else { row.limited(self.influences) };
        }
        let row = match self.proxy.node_of_point[point] {
            NO_NODE => (self.bvh.closest(position, f32::INFINITY))
                .map_or(rows[0], |closest| self.proxy.blend(rows, closest.triangle, closest.barycentric)),
            node => self.proxy.interpolate(rows, node as usize, position),
        };
        // Interpolation near a region's border must not carry its joints outside.
        let listed =
            |joint: usize| matches!(self.rules.binding(rule), Some(Binding::Chains(joints)) if joints.contains(&joint));
        let allowed =
            row.reweighted(|joint, weight| if !self.bones.reserved[joint] || listed(joint) { weight } else { 0.0 });
        if allowed.is_empty() { row } else { allowed }.pruned(self.influences)
    }
}
