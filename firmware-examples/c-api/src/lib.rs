//! The C API. These doc comments become include/classpulse.h.
#![allow(unsafe_code)]

#[cfg(panic = "abort")]
compile_error!("the C API turns panics into a status, which needs `panic = \"unwind\"`");

mod scorer;
mod status;

use scorer::{ClasspulseResult, ClasspulseScorer};
use status::{ClasspulseStatus, guard, null};
use std::ffi::{c_char, c_void};
use std::ptr::{self, NonNull};

/// Checks a `.cpm` model, runs its self-test, and stores a new scorer in `*scorer` (null after a
/// failure). The bytes are copied, so they need no alignment and may be freed at once.
///
/// # Safety
/// `model` holds `length` bytes, and `scorer` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn classpulse_open(
    model: *const c_void,
    length: usize,
    scorer: *mut *mut ClasspulseScorer,
) -> ClasspulseStatus {
    guard(|| {
        let scorer = NonNull::new(scorer).ok_or_else(|| null("scorer"))?;
        // SAFETY: the caller's promises.
        unsafe {
            scorer.write(ptr::null_mut());
            let bytes = bytes(model.cast(), length).ok_or_else(|| null("model"))?;
            scorer.write(Box::into_raw(Box::new(ClasspulseScorer::new(bytes)?)));
        }
        Ok(())
    })
}

/// Scores one UTF-8 message, of any length, into `*result`. It needs no closing zero.
///
/// # Safety
/// `scorer` is open and idle, `text` holds `length` bytes, and `result` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn classpulse_score(
    scorer: *mut ClasspulseScorer,
    text: *const c_char,
    length: usize,
    result: *mut ClasspulseResult,
) -> ClasspulseStatus {
    guard(|| {
        // SAFETY: the caller's promises.
        let (scorer, text) = unsafe { (scorer.as_mut(), bytes(text.cast(), length)) };
        let scorer = scorer.ok_or_else(|| null("scorer"))?;
        let result = NonNull::new(result).ok_or_else(|| null("result"))?;
        let text = str::from_utf8(text.ok_or_else(|| null("text"))?).map_err(|error| {
            let place = error.valid_up_to();
            (
                ClasspulseStatus::NotUtf8,
                format!("the text is not UTF-8 at byte {place}; convert it"),
            )
        })?;
        // SAFETY: the caller's promise.
        unsafe { result.write(scorer.score(text)) };
        Ok(())
    })
}

/// Frees a scorer. Null is allowed.
///
/// # Safety
/// `scorer` is open and idle, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn classpulse_close(scorer: *mut ClasspulseScorer) {
    if !scorer.is_null() {
        // SAFETY: `classpulse_open` made it from a box.
        drop(unsafe { Box::from_raw(scorer) });
    }
}

/// # Safety
/// `start` is null, or holds `length` bytes for `'a`.
unsafe fn bytes<'a>(start: *const u8, length: usize) -> Option<&'a [u8]> {
    // SAFETY: the caller's promise.
    unsafe { ptr::slice_from_raw_parts(start, length).as_ref() }
}
