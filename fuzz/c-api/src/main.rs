//! Calls the C API with any arguments that keep its one rule: a pointer is null, or valid for its count.
//!
//! Each array is an allocation of exactly that size, so AddressSanitizer sees any read or write past it. No call may
//! return "internal error", which is a panic that was caught.
#![no_main]

mod caller;
mod frames;
mod jobs;

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use sinew_api::context::*;

use crate::caller::Caller;

static TARGET: LazyLock<unsafe fn(&mut Caller)> =
    LazyLock::new(|| match std::env::var("SINEW_FUZZ_TARGET").as_deref() {
        Ok("c-frames") => frames::play,
        Ok("c-jobs") => jobs::run,
        other => panic!("SINEW_FUZZ_TARGET is {other:?}"),
    });

fuzz_target!(|bytes: &[u8]| unsafe {
    let mut caller = Caller::new(bytes);
    let options = SinewContextOptions {
        size: size_of::<SinewContextOptions>(),
        metres_per_unit: caller.number(1.0).into(),
        up: caller.code(3),
        forward: caller.code(5),
        handedness: caller.code(0),
        threads: 1,
    };
    let options = caller.one(options);
    sinew_context_create(options, &mut caller.context);
    TARGET(&mut caller);
    sinew_context_destroy(caller.context);
});
