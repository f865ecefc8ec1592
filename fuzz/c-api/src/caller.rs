//! Arguments that are sound unless the input says otherwise. Zeros, and the input's end, change nothing.

use std::{any::Any, ffi::c_char, ptr};

use arbitrary::{Arbitrary, Unstructured};
use sinew_api::{bones::*, context::*, status::SinewStatus};

/// Past every limit, so that no array need be so long.
const ABSURD: usize = usize::MAX / 3;

pub struct Caller<'a> {
    pub context: SinewContext,
    input: Unstructured<'a>,
    arrays: Vec<Box<dyn Any>>,
}

impl<'a> Caller<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { context: SinewContext { id: 0 }, input: Unstructured::new(bytes), arrays: Vec::new() }
    }

    pub fn any<T: Arbitrary<'a> + Default>(&mut self) -> T {
        self.input.arbitrary().unwrap_or_default()
    }

    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.any::<u16>()) % count.max(1)
    }

    fn errs(&mut self) -> bool {
        self.any::<u8>() >= 250
    }

    pub fn code(&mut self, usual: u32) -> u32 {
        match self.any::<u8>() {
            0..216 => usual,
            255 => self.any(),
            byte => u32::from(byte % 9),
        }
    }

    pub fn number(&mut self, usual: f32) -> f32 {
        match self.any::<u8>() {
            0..208 => usual,
            208..232 => f32::from(self.any::<i8>()) / 32.0,
            232..240 => self.any(),
            byte => [0.0, -1.0, 1e-40, 1e-20, 1e19, f32::MAX, f32::INFINITY, f32::NAN][usize::from(byte % 8)],
        }
    }

    pub fn numbers<const N: usize>(&mut self, usual: [f32; N]) -> [f32; N] {
        usual.map(|own| self.number(own))
    }

    /// The count of an array of so many.
    pub fn count(&mut self, length: usize) -> usize {
        if self.errs() { [0, 1.min(length), length / 2, ABSURD][self.below(4)] } else { length }
    }

    pub fn buffer<T: 'static>(&mut self, values: Vec<T>) -> *mut T {
        let mut values = values.into_boxed_slice();
        let pointer = values.as_mut_ptr();
        self.arrays.push(Box::new(values));
        pointer
    }

    pub fn array<T: 'static>(&mut self, values: Vec<T>) -> *mut T {
        if self.errs() { ptr::null_mut() } else { self.buffer(values) }
    }

    /// A struct that starts with its size, as a caller of any release might lay it out.
    pub fn one<T: Copy + 'static>(&mut self, value: T) -> *mut T {
        let size = if self.errs() { size_of::<usize>() + self.below(2 * size_of::<T>()) } else { size_of::<T>() };
        let mut bytes = vec![0_u8; size];
        // SAFETY: both hold that many bytes.
        unsafe { ptr::copy_nonoverlapping((&raw const value).cast(), bytes.as_mut_ptr(), size.min(size_of::<T>())) };
        bytes[..size_of::<usize>()].copy_from_slice(&size.to_ne_bytes());
        self.array(bytes).cast()
    }

    /// An array of such structs, a few of which `change` has changed.
    pub fn structs<T: 'static>(&mut self, values: Vec<T>, change: impl Fn(&mut Self, &mut T)) -> *mut T {
        let mut values = self.changed(values, change);
        for (row, value) in values.iter_mut().enumerate() {
            // The first one's size is the stride, which has to be true. The others' sizes may be anything.
            let size = if row == 1 && self.errs() { self.below(4096) } else { size_of::<T>() };
            // SAFETY: its first field is a `usize`.
            unsafe { ptr::from_mut(value).cast::<usize>().write(size) };
        }
        self.array(values)
    }

    pub fn changed<T>(&mut self, mut values: Vec<T>, change: impl Fn(&mut Self, &mut T)) -> Vec<T> {
        for _ in 0..(self.any::<u8>() / 48).min(u8::from(!values.is_empty()) * u8::MAX) {
            let row = self.below(values.len());
            change(self, &mut values[row]);
        }
        values
    }

    pub fn text(&mut self, usual: &str) -> *const c_char {
        let length = self.errs().then(|| self.below(12));
        let bytes = length.map_or(usual.into(), |length| Vec::from_iter((0..length).map(|_| self.any::<u8>())));
        self.array([bytes, vec![0]].concat()).cast()
    }

    pub fn transform(&mut self, own: &mut SinewTransform) {
        (own.position, own.rotation) = (self.numbers(own.position), self.numbers(own.rotation));
        own.scale = if self.any() { [self.number(own.scale[0]); 3] } else { self.numbers(own.scale) };
    }

    pub fn controls(&mut self) -> (*const SinewControl, usize) {
        let count = self.below(4);
        let control = |_| SinewControl {
            size: 0,
            bone: self.any::<u8>().into(),
            pin: self.code(2),
            fade: self.number(0.0),
            left_out: self.code(0),
        };
        let controls = (0..count).map(control).collect();
        (self.structs(controls, |_, _| ()), self.count(count))
    }

    /// Room for about `count` zeroed values, and how many.
    pub fn room<T: 'static>(&mut self, count: usize) -> (*mut T, usize) {
        let count = if self.errs() { self.below(count + 2) } else { count };
        // SAFETY: any bits are valid in the API's structs.
        (self.array((0..count).map(|_| unsafe { std::mem::zeroed() }).collect()), count)
    }

    /// Whether a call worked.
    #[track_caller]
    pub fn worked(&self, status: SinewStatus) -> bool {
        if status == SinewStatus::Internal {
            let mut message = [0_u8; 500];
            // SAFETY: the capacity is the buffer's.
            unsafe { sinew_context_get_message(self.context, message.as_mut_ptr().cast(), 500, ptr::null_mut()) };
            panic!("{}", String::from_utf8_lossy(&message).trim_end_matches('\0'));
        }
        status == SinewStatus::Ok
    }
}
