//! This program as one of assay's workers. It loads the worker's loop from the library that assay
//! names, and registers its cases there as a library in C would. All unsafe code is in this file.

use crate::case::{Checked, Job, Steps};
use std::ffi::{c_char, c_int, c_uint, c_void, CStr, CString, OsString};
use std::os::unix::ffi::OsStringExt;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, OnceLock};
use std::{env, mem, panic};

// These follow assay.h.

const ABI: c_int = 1;
const CHOICE: c_int = 0;
const MALLOC: c_int = 3;
const ALL_CORES: c_uint = 2;

type RawJob = *mut c_void;
type State = *mut c_void;
type Text = *const c_char;

#[repr(C)]
struct RawOption {
    name: Text,
    fallback: Text,
    help: Text,
    words: Text,
    min: i64,
    max: i64,
    kind: c_int,
}

#[repr(C)]
struct RawVariant {
    name: Text,
    help: Text,
    table: *const c_void,
    open: Option<extern "C" fn(RawJob) -> *const c_void>,
    switches: *const RawOption,
    env_prefix: Text,
    preload: Text,
    module: Text,
    flags: c_uint,
}

#[repr(C)]
struct RawCase {
    name: Text,
    help: Text,
    unit: Text,
    params: *const RawOption,
    variants: *const RawVariant,
    prepare: Option<unsafe extern "C" fn(RawJob)>,
    setup: unsafe extern "C" fn(RawJob) -> State,
    reset: Option<unsafe extern "C" fn(RawJob, State)>,
    run_loop: unsafe extern "C" fn(RawJob, State, u64) -> u64,
    check: unsafe extern "C" fn(RawJob, State),
    clauses: *const c_void,
    flags: c_uint,
    batch_seconds: f64,
    worker_seconds: f64,
}

struct Library {
    register: unsafe extern "C" fn(*const RawCase, c_int),
    main: unsafe extern "C" fn(c_int, *const Text) -> c_int,
    table: unsafe extern "C" fn(RawJob) -> *const c_void,
    text: unsafe extern "C" fn(RawJob, Text) -> Text,
    seed: unsafe extern "C" fn(RawJob) -> u64,
    digest: unsafe extern "C" fn(RawJob, u64),
    fail: unsafe extern "C" fn(RawJob, Text, ...) -> !,
}

#[link(name = "dl")]
extern "C" {
    fn dlopen(path: Text, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: Text) -> *mut c_void;
    fn dlerror() -> Text;
}

static LIBRARY: OnceLock<Library> = OnceLock::new();
static JOB: AtomicPtr<c_void> = AtomicPtr::new(null_mut());

fn library() -> &'static Library {
    LIBRARY.get().expect("only the library calls back")
}

fn found(pointer: *mut c_void) -> Result<*mut c_void, String> {
    if !pointer.is_null() {
        return Ok(pointer);
    }
    // SAFETY: the loader has a message after a call that gave NULL.
    let message = unsafe { CStr::from_ptr(dlerror()) };
    Err(format!(
        "cannot load assay's worker: {}",
        message.to_string_lossy()
    ))
}

#[allow(clippy::missing_transmute_annotations)] // the fields give the types
fn load(path: Text) -> Result<Library, String> {
    const RTLD_NOW: c_int = 2;
    // SAFETY: the names end in NUL, and the fields have the types of assay's functions.
    unsafe {
        let handle = found(dlopen(path, RTLD_NOW))?;
        let function = |name: &CStr| found(dlsym(handle, name.as_ptr()));
        Ok(Library {
            register: mem::transmute(function(c"assay_register")?),
            main: mem::transmute(function(c"assay_worker_main")?),
            table: mem::transmute(function(c"assay_table")?),
            text: mem::transmute(function(c"assay_text")?),
            seed: mem::transmute(function(c"assay_seed")?),
            digest: mem::transmute(function(c"assay_digest")?),
            fail: mem::transmute(function(c"assay_fail")?),
        })
    }
}

/// It lasts as long as the process.
fn c_text(text: &str) -> Text {
    CString::new(text.replace('\0', "\\0"))
        .unwrap_or_default()
        .into_raw()
}

/// The same for a list, which ends at an item that is all zeros.
///
/// # Safety
///
/// Zeros must be a valid `T`.
unsafe fn c_list<T>(items: impl IntoIterator<Item = T>) -> *const T {
    // SAFETY: the caller's promise.
    let end = unsafe { mem::zeroed() };
    items
        .into_iter()
        .chain([end])
        .collect::<Vec<T>>()
        .leak()
        .as_ptr()
}

/// A variant's table.
struct Choice<'a> {
    case: &'a Checked<'a>,
    place: usize,
}

/// The worker's state is a pointer to one.
type Boxed<'a> = Box<dyn Steps + 'a>;

unsafe extern "C" fn setup(raw: RawJob) -> State {
    JOB.store(raw, Ordering::Relaxed);
    // SAFETY: `raw` is this worker's job, and every variant's table is a `Choice`.
    let (choice, seed) = unsafe {
        (
            &*(library().table)(raw).cast::<Choice>(),
            (library().seed)(raw),
        )
    };
    let value_of = |(name, values): &(String, Vec<usize>)| {
        // SAFETY: the parameter is declared, and its text ends in NUL.
        let text = unsafe { CStr::from_ptr((library().text)(raw, c_text(name))) };
        // It is still the whole list if only this build, of two, has the parameter.
        (
            name.clone(),
            text.to_string_lossy().parse().unwrap_or(values[0]),
        )
    };
    let params = choice.case.params.iter().map(value_of).collect();
    let steps: Boxed = choice.case.code.start(choice.place, &Job { params, seed });
    Box::into_raw(Box::new(steps)).cast()
}

// SAFETY, of these three: `state` is what `setup` gave, and the calls come one at a time.

unsafe extern "C" fn reset(_: RawJob, state: State) {
    unsafe { &mut *state.cast::<Boxed>() }.reset();
}

unsafe extern "C" fn run_loop(_: RawJob, state: State, iterations: u64) -> u64 {
    unsafe { &mut *state.cast::<Boxed>() }.batch(iterations)
}

unsafe extern "C" fn check(raw: RawJob, state: State) {
    if let Some(digest) = unsafe { &*state.cast::<Boxed>() }.check() {
        unsafe { (library().digest)(raw, digest) };
    }
}

fn declare<'a>(case: &'a Checked<'a>) -> RawCase {
    let param = |(name, values): &(String, Vec<usize>)| RawOption {
        name: c_text(name),
        fallback: c_text(
            &values
                .iter()
                .map(usize::to_string)
                .collect::<Vec<_>>()
                .join(","),
        ),
        help: null(),
        words: null(),
        min: if values.contains(&0) { 0 } else { 1 },
        max: i64::MAX,
        kind: CHOICE,
    };
    let allocator = RawOption {
        name: c"allocator".as_ptr(),
        fallback: c"system".as_ptr(),
        help: c"the malloc underneath".as_ptr(),
        words: c"system|slab".as_ptr(),
        min: 0,
        max: 0,
        kind: MALLOC,
    };
    // SAFETY, of each list: its items hold only raw pointers, numbers and optional functions.
    let switches = unsafe { c_list([allocator]) };
    let variant = |(place, name): (usize, &String)| RawVariant {
        name: c_text(name),
        help: null(),
        table: Box::into_raw(Box::new(Choice { case, place })).cast(),
        open: None,
        switches,
        env_prefix: null(),
        preload: null(),
        module: null(),
        flags: 0,
    };
    RawCase {
        name: c_text(&case.name),
        help: null(),
        unit: c_text(&case.unit),
        params: unsafe { c_list(case.params.iter().map(param)) },
        variants: unsafe { c_list(case.variants.iter().enumerate().map(variant)) },
        prepare: None,
        setup,
        reset: case.consumes.then_some(reset),
        run_loop,
        check,
        clauses: null(),
        flags: if case.all_cores { ALL_CORES } else { 0 },
        batch_seconds: 0.0,
        worker_seconds: 0.0,
    }
}

/// A hook sees a panic on any thread, even with `panic = "abort"`, and nothing unwinds through C.
fn fail_on_panic() {
    /// Of the reason that assay keeps. A longer message is printed whole too.
    const REASON_BYTES: usize = 400;
    static FIRST: Mutex<()> = Mutex::new(());
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let _only = FIRST.lock();
        let (job, whole) = (JOB.load(Ordering::Relaxed), info.to_string());
        let lines: Vec<&str> = whole.lines().map(str::trim).collect();
        let mut reason = lines.join("; ").replacen(":; ", ": ", 1);
        let traces = env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0");
        if job.is_null() || traces || reason.len() > REASON_BYTES {
            usual(info);
        }
        if let Some((end, _)) = reason.char_indices().find(|&(at, _)| at >= REASON_BYTES) {
            reason.replace_range(end.., "...");
        }
        if !job.is_null() {
            // SAFETY: the job lasts as long as the process, which this ends.
            unsafe { (library().fail)(job, c"%s".as_ptr(), c_text(&reason)) }
        }
    }));
}

/// Whether assay has started it, as `PROGRAM --assay-worker LIBRARY ORDER`.
pub(crate) fn is_asked_for() -> bool {
    env::args_os().len() > 3
        && env::args_os()
            .nth(1)
            .is_some_and(|word| word == "--assay-worker")
}

/// Gives the exit status.
pub(crate) fn serve<'a>(cases: &'a [Checked<'a>]) -> Result<i32, String> {
    let c_word = |word: OsString| CString::new(word.into_vec()).unwrap_or_default().into_raw();
    let mut words: Vec<Text> = env::args_os()
        .map(|word| c_word(word).cast_const())
        .collect();
    let count = words.len() as c_int;
    words.push(null());
    let loaded = load(words[2])?;
    let library = LIBRARY.get_or_init(|| loaded);
    fail_on_panic();
    // SAFETY: the declarations are never freed, and the cases outlive the only call that uses them.
    unsafe {
        for case in cases {
            (library.register)(Box::into_raw(Box::new(declare(case))), ABI);
        }
        Ok((library.main)(count, words.as_ptr()))
    }
}
