//! Poses a rig so that its vertices come as near as they can to a target, by Levenberg-Marquardt.

use glam::{Affine3A, Quat, Vec3};
use sinew::{Skeleton, Skin};

const STEPS: usize = 12;
const FIRST_DAMPING: f64 = 1e-2;
const DAMPING_RANGE: std::ops::Range<f64> = 1e-5..1e3;

/// Some vertices of a rigged mesh.
pub struct Puppet<'a> {
    pub skeleton: &'a Skeleton,
    pub points: &'a [Vec3],
    pub skin: &'a Skin,
    /// The length that makes a turn of one radian and a shift comparable.
    pub size: f32,
}

/// A pose and where it puts things. The shift is applied after the matrices.
struct State {
    turns: Vec<Quat>,
    shift: Vec3,
    matrices: Vec<Affine3A>,
    reached: Vec<Vec3>,
}

impl Puppet<'_> {
    /// The mean distance from the target that remains in the best pose found.
    pub fn miss(&self, target: &[Vec3]) -> f32 {
        let error = |state: &State| state.reached.iter().zip(target).map(|(a, b)| a.distance_squared(*b)).sum::<f32>();
        let mut state = self.state(vec![Quat::IDENTITY; self.skeleton.joints.len()], Vec3::ZERO);
        let mut damping = FIRST_DAMPING;
        for _ in 0..STEPS {
            let (normal, gradient) = self.linearise(&state, target);
            while damping < DAMPING_RANGE.end {
                let tried =
                    self.advance(&state, &solve(normal.clone(), damping * target.len() as f64, gradient.clone()));
                if error(&tried) < error(&state) {
                    (state, damping) = (tried, (damping / 10.0).max(DAMPING_RANGE.start));
                    break;
                }
                damping *= 10.0;
            }
        }
        state.reached.iter().zip(target).map(|(a, b)| a.distance(*b)).sum::<f32>() / target.len() as f32
    }

    fn state(&self, turns: Vec<Quat>, shift: Vec3) -> State {
        let matrices = self.skeleton.pose(&turns);
        let reached = self.skin.deform(self.points, &matrices).into_iter().map(|point| point + shift).collect();
        State { turns, shift, matrices, reached }
    }

    /// The normal equations. The unknowns are a world-space turn for each joint, then the shift.
    fn linearise(&self, state: &State, target: &[Vec3]) -> (Vec<Vec<f64>>, Vec<f64>) {
        let joints = &self.skeleton.joints;
        let unknowns = 3 * joints.len() + 3;
        let (mut normal, mut gradient) = (vec![vec![0.0; unknowns]; unknowns], vec![0.0; unknowns]);
        for (vertex, &point) in self.points.iter().enumerate() {
            let mut levers = vec![Vec3::ZERO; joints.len()];
            for (joint, weight) in self.skin.of(vertex) {
                let moved = state.matrices[joint].transform_point3(point);
                for above in self.skeleton.lineage(joint) {
                    let pivot = state.matrices[above].transform_point3(joints[above].position);
                    levers[above] += (moved - pivot) * weight / self.size;
                }
            }
            let turning = levers.iter().flat_map(|&lever| Vec3::AXES.map(|axis| axis.cross(lever)));
            let columns: Vec<(usize, Vec3)> =
                turning.chain(Vec3::AXES).enumerate().filter(|c| c.1 != Vec3::ZERO).collect();
            let residual = (target[vertex] - state.reached[vertex]) / self.size;
            for (count, &(row, motion)) in columns.iter().enumerate() {
                gradient[row] += f64::from(motion.dot(residual));
                columns[..=count]
                    .iter()
                    .for_each(|&(column, other)| normal[row][column] += f64::from(motion.dot(other)));
            }
        }
        (normal, gradient)
    }

    fn advance(&self, state: &State, step: &[f64]) -> State {
        let vector = |index: usize| glam::DVec3::from_slice(&step[3 * index..]).as_vec3();
        let turned = |(index, joint): (usize, &sinew::Joint)| {
            let to_local = joint.parent.map_or(glam::Mat3A::IDENTITY, |p| state.matrices[p].matrix3.transpose());
            (Quat::from_scaled_axis(to_local * vector(index)) * state.turns[index]).normalize()
        };
        let turns = self.skeleton.joints.iter().enumerate().map(turned).collect();
        self.state(turns, state.shift + vector(state.turns.len()) * self.size)
    }
}

/// Solves a symmetric system, given by its lower triangle, with `ridge` added to the diagonal.
fn solve(mut matrix: Vec<Vec<f64>>, ridge: f64, mut right: Vec<f64>) -> Vec<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for i in 0..right.len() {
        let (done, rest) = matrix.split_at_mut(i);
        let row = &mut rest[0];
        for (j, above) in done.iter().enumerate() {
            row[j] = (row[j] - dot(&row[..j], above)) / above[j];
        }
        row[i] = (row[i] + ridge - dot(&row[..i], row)).sqrt();
        right[i] = (right[i] - dot(&row[..i], &right)) / row[i];
    }
    for (i, row) in matrix.iter().enumerate().rev() {
        right[i] /= row[i];
        let solved = right[i];
        right[..i].iter_mut().zip(row).for_each(|(value, factor)| *value -= factor * solved);
    }
    right
}
