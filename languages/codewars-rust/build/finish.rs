//! Linked around `main`, to report that the test harness came back from it. It does so only when
//! no test failed, and never when a solution ends the process.
#![no_std]

use core::ffi::{c_char, c_int};

const APPEND: c_int = 0o2001; // O_WRONLY | O_APPEND

extern "C" {
    fn __real_main(count: c_int, arguments: *const *const c_char) -> c_int;
    fn getenv(name: *const c_char) -> *const c_char;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn dprintf(file: c_int, format: *const c_char, ...) -> c_int;
}

#[no_mangle]
unsafe extern "C" fn __wrap_main(count: c_int, arguments: *const *const c_char) -> c_int {
    let report = getenv(c"KATA_REPORT".as_ptr());
    let status = __real_main(count, arguments);
    if !report.is_null() {
        dprintf(open(report, APPEND), c"finished\n".as_ptr());
    }
    status
}
