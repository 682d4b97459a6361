//! How failures, and panics, reach a C caller.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{self, AssertUnwindSafe};

/// How a call ended. After a failure, `classpulse_last_error` says more.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClasspulseStatus {
    /// It succeeded.
    Ok = 0,
    /// A pointer was null.
    NullPointer = 1,
    /// The bytes are not a model that this library can run.
    BadModel = 2,
    /// The text is not UTF-8.
    NotUtf8 = 3,
    /// A fault in classpulse, which was stopped at the boundary.
    Internal = 4,
}

pub(crate) type Failure = (ClasspulseStatus, String);

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of this thread's latest failure; never null. It lasts until the next failure.
#[unsafe(no_mangle)]
pub extern "C" fn classpulse_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) fn null(argument: &str) -> Failure {
    (ClasspulseStatus::NullPointer, format!("`{argument}` is null"))
}

pub(crate) fn guard(work: impl FnOnce() -> Result<(), Failure>) -> ClasspulseStatus {
    // A scorer keeps nothing from one message to the next, so a panic leaves no broken state.
    let outcome = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err((ClasspulseStatus::Internal, "classpulse has a fault; please report it".into()))
    });
    let Err((status, message)) = outcome else { return ClasspulseStatus::Ok };
    // This fails only while the thread exits, when nobody can read the message.
    _ = LAST_ERROR.try_with(|last| last.replace(CString::new(message).unwrap_or_default()));
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("on purpose")), ClasspulseStatus::Internal);
        LAST_ERROR.with_borrow(|message| assert!(message.to_str().unwrap().contains("fault")));
        assert_eq!(guard(|| Ok(())), ClasspulseStatus::Ok);
    }
}
