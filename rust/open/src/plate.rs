//! A grid of values over a rectangle.

use std::ops::{Add, Mul};

use glam::{IVec2, Vec2, ivec2};
use rayon::prelude::*;

/// Rows run upwards.
#[derive(Clone, Debug)]
pub struct Plate<T> {
    pub size: IVec2,
    /// The middle of the first cell.
    pub min: Vec2,
    pub step: f32,
    pub cells: Vec<T>,
}

/// A value that can be blended.
pub trait Blend: Copy + Send + Sync + Add<Output = Self> + Mul<f32, Output = Self> {}
impl<T: Copy + Send + Sync + Add<Output = T> + Mul<f32, Output = T>> Blend for T {}

impl<T: Copy + Send + Sync> Plate<T> {
    pub fn new([min, max]: [Vec2; 2], step: f32, value: impl Fn(Vec2) -> T + Sync) -> Self {
        let size = ((max - min) / step).round().as_ivec2().max(IVec2::ONE) + 1;
        Plate::<()> { size, min, step, cells: Vec::new() }.map(|cell| value(min + cell.as_vec2() * step))
    }

    /// A plate over the same cells.
    pub fn map<U: Send>(&self, value: impl Fn(IVec2) -> U + Sync) -> Plate<U> {
        let (size, min, step) = (self.size, self.min, self.step);
        let indices = (0..size.element_product()).into_par_iter().with_min_len(2048);
        Plate { size, min, step, cells: indices.map(|at| value(ivec2(at % size.x, at / size.x))).collect() }
    }

    pub fn all(&self) -> impl Iterator<Item = IVec2> + Clone + use<T> {
        let size = self.size;
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| ivec2(x, y)))
    }

    pub fn holds(&self, cell: IVec2) -> bool {
        cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all()
    }

    fn index(&self, cell: IVec2) -> usize {
        let cell = cell.clamp(IVec2::ZERO, self.size - 1);
        (cell.y * self.size.x + cell.x) as usize
    }

    /// A cell's value. The edges go on for ever.
    pub fn get(&self, cell: IVec2) -> T {
        self.cells[self.index(cell)]
    }

    pub fn point(&self, cell: IVec2) -> Vec2 {
        self.min + cell.as_vec2() * self.step
    }

    pub fn cell(&self, point: Vec2) -> IVec2 {
        ((point - self.min) / self.step).round().as_ivec2()
    }

    pub fn near(&self, point: Vec2) -> T {
        self.get(self.cell(point))
    }

    /// Folds each cell with those within `radius` along its row, and then does the same along its column.
    pub fn filter(&self, radius: f32, fold: impl Fn(T, T) -> T + Sync) -> Self {
        let reach = (radius / self.step).round() as i32;
        let along = |plate: &Self, way: IVec2| {
            plate.map(|cell| {
                (1 - reach..=reach).fold(plate.get(cell - way * reach), |all, by| fold(all, plate.get(cell + way * by)))
            })
        };
        along(&along(self, IVec2::X), IVec2::Y)
    }
}

impl<T: Blend> Plate<T> {
    pub fn at(&self, point: Vec2) -> T {
        let at = ((point - self.min) / self.step).clamp(Vec2::ZERO, self.size.as_vec2());
        let (cell, Vec2 { x, y }) = (at.as_ivec2(), at.fract());
        let row = |up: i32| self.get(cell + ivec2(0, up)) * (1.0 - x) + self.get(cell + ivec2(1, up)) * x;
        row(0) * (1.0 - y) + row(1) * y
    }

    /// Two passes of a box, whose spread is about 0.8 of `radius`.
    pub fn blurred(&self, radius: f32) -> Self {
        let share = (2.0 * (radius / self.step).round() + 1.0).powi(-4);
        let mut sums = self.filter(radius, T::add).filter(radius, T::add);
        sums.cells.iter_mut().for_each(|sum| *sum = *sum * share);
        sums
    }

    /// The same rectangle in cells that are some times as wide.
    pub fn coarser(&self, times: f32) -> Self {
        Self::new([self.min, self.point(self.size - 1)], times * self.step, |point| self.at(point))
    }
}

impl Plate<bool> {
    /// The cells that are set and joined to any of some seeds.
    pub fn joined_to(&self, seeds: impl IntoIterator<Item = IVec2>) -> Self {
        let mut joined = Self { cells: vec![false; self.cells.len()], ..*self };
        let mut pending = Vec::from_iter(seeds);
        while let Some(cell) = pending.pop() {
            if self.holds(cell) && self.get(cell) && !std::mem::replace(&mut joined.cells[self.index(cell)], true) {
                pending.extend([IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].map(|way| cell + way));
            }
        }
        joined
    }

    pub fn set(&self) -> impl Iterator<Item = IVec2> + Clone {
        self.all().filter(|&cell| self.get(cell))
    }

    /// Without whatever is thinner than twice `radius`.
    pub fn thick(&self, radius: f32) -> Self {
        let grown = self.filter(radius, |a, b| a && b).filter(1.4 * radius, |a, b| a || b);
        self.map(|cell| self.get(cell) && grown.get(cell))
    }
}
