//! Roles along the midline: root, hips, spine, neck, head and tail.

use sinew_core::{Bone, Role, Side};
use sinew_geometry::centroid;

use super::{
    Found,
    layout::{Layout, span},
    tree::Tree,
    words::Word,
};

pub(super) fn trunk(tree: &Tree, layout: &Layout, found: &mut Found) {
    let midline = Midline { tree, layout };
    let head = midline.named(Bone::Head).or_else(|| midline.head_by_shape());
    let Some(hips) = midline.hips(head) else { return };
    found.claim(hips, Role::centre(Bone::Hips));
    if let Some(root) = tree.lineage(hips).skip(1).filter(|&joint| tree.hints[joint].is(Bone::Root)).last() {
        found.claim(root, Role::centre(Bone::Root));
    }
    let top = head.or_else(|| tree.common_ancestor(&midline.sockets(Bone::UpperArm)));
    let mut column: Vec<usize> = top.iter().flat_map(|&top| tree.lineage(top)).collect();
    column.truncate(column.iter().position(|&joint| tree.lineage(hips).any(|j| j == joint)).unwrap_or(column.len()));
    column.reverse();
    if let Some(head) = head {
        found.claim(head, Role::centre(Bone::Head));
        column.pop();
    }
    let bears_limb = |&joint: &usize| {
        let big = |kind| matches!(kind, Some(Bone::UpperArm | Bone::UpperLeg | Bone::Wing | Bone::Limb));
        layout.limbs.iter().any(|limb| big(limb.kind) && tree.parents[limb.path[0]] == Some(joint))
    };
    let neck = (column.iter().position(|&joint| tree.hints[joint].is(Bone::Neck)))
        .or_else(|| column.iter().rposition(bears_limb).map(|chest| chest + 1))
        .unwrap_or(column.len());
    found.claim_chain(&column[..neck], Role::centre(Bone::Spine));
    found.claim_chain(&column[neck..], Role::centre(Bone::Neck));
    if midline.named(Bone::Tail).is_none() {
        found.claim_chain(&midline.tail_by_shape(hips, found), Role::centre(Bone::Tail));
    }
}

struct Midline<'a> {
    tree: &'a Tree,
    layout: &'a Layout,
}

impl Midline<'_> {
    fn holds(&self, joint: usize) -> bool {
        use Bone::{Head, Hips, Neck, Root, Shoulder, Spine};
        self.layout.sides[joint] == Side::Centre
            && matches!(self.tree.word(joint), None | Some(Word::Is(Root | Hips | Spine | Shoulder | Neck | Head)))
    }

    fn named(&self, bone: Bone) -> Option<usize> {
        let mut joints = self.tree.body.iter().copied();
        joints.find(|&joint| self.layout.sides[joint] == Side::Centre && self.tree.hints[joint].is(bone))
    }

    /// The midline joints that the limbs of one kind hang from. A lone joint is a detached foot or hand.
    fn sockets(&self, kind: Bone) -> Vec<usize> {
        let limbs = self.layout.of_kind(kind);
        let whole = limbs.filter(|limb| ![Bone::Foot, Bone::Hand].iter().any(|&b| self.tree.hints[limb.path[0]].is(b)));
        whole.filter_map(|limb| self.tree.parents[limb.path[0]]).collect()
    }

    /// The end of the midline beyond the arms, or else of the branch that rises highest.
    fn head_by_shape(&self) -> Option<usize> {
        let tree = self.tree;
        let start = tree.common_ancestor(&self.sockets(Bone::UpperArm)).or(tree.body.first().copied())?;
        let is_end = |&joint: &usize| self.holds(joint) && !tree.children[joint].iter().any(|&c| self.holds(c));
        let unbroken = |&joint: &usize| tree.lineage(joint).take_while(|&j| j != start).all(|j| self.holds(j));
        // A head lies past the forelimbs, so limbs on the way count for more than height.
        let rank = |joint: usize| {
            let passed =
                |limb: &&super::layout::Limb| tree.lineage(joint).any(|j| tree.parents[limb.path[0]] == Some(j));
            self.layout.limbs.iter().filter(passed).count() as f32 * tree.size
                + tree.positions[joint].dot(self.layout.up)
        };
        let ends = tree.subtree(start).into_iter().skip(1).filter(is_end).filter(unbroken);
        let end = ends.max_by(|&a, &b| rank(a).total_cmp(&rank(b)))?;
        if self.layout.limbs.is_empty() {
            return None;
        }
        // The head is where eyes and jaw fork off, or the start of a last bone that is longer than the neck.
        let beyond: Vec<usize> = tree.lineage(end).take_while(|&joint| joint != start).collect();
        let upright = self.layout.of_kind(Bone::UpperArm).next().is_some();
        let fork = beyond.iter().rev().copied().find(|&joint| upright && tree.children[joint].len() > 1);
        Some(fork.unwrap_or(match beyond[..] {
            [end, head, neck, ..] if upright && tree.distance(end, head) > 1.3 * tree.distance(head, neck) => head,
            _ => end,
        }))
    }

    fn hips(&self, head: Option<usize>) -> Option<usize> {
        let tree = self.tree;
        let mut carried = self.sockets(Bone::UpperLeg);
        let legs = centroid(self.layout.of_kind(Bone::UpperLeg).map(|leg| tree.positions[leg.path[0]]));
        if carried.is_empty() {
            let mut midline = tree.body.iter().copied().filter(|&joint| self.holds(joint));
            let only_root = |joint: usize| tree.hints[joint].is(Bone::Root) && tree.children[joint].len() == 1;
            return self.named(Bone::Hips).or_else(|| midline.find(|&joint| !only_root(joint)));
        }
        carried.extend(head);
        let Some(fork) = tree.common_ancestor(&carried) else { return self.named(Bone::Hips).or(Some(carried[0])) };
        if let Some(named) = tree.lineage(fork).find(|&joint| tree.hints[joint].is(Bone::Hips)) {
            return Some(named);
        }
        let floor = span(tree, self.layout.up).0;
        let height = |point: glam::Vec3| point.dot(self.layout.up) - floor;
        if legs.is_some_and(|legs| height(tree.positions[fork]) < 0.3 * height(legs)) {
            let towards_head = head.and_then(|head| tree.lineage(head).find(|&j| tree.parents[j] == Some(fork)));
            return self.named(Bone::Hips).or(towards_head.filter(|&joint| Some(joint) != head)).or(Some(fork));
        }
        Some(fork)
    }

    /// The longest unclaimed midline branch of two joints or more.
    fn tail_by_shape(&self, hips: usize, found: &Found) -> Vec<usize> {
        let free = |joint: usize| self.holds(joint) && found.roles[joint].is_none();
        let path = self.tree.longest_path(hips, free);
        if path.len() > 2 { path[1..].to_vec() } else { Vec::new() }
    }
}
