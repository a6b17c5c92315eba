//! Declaring a case, and its variants' loops.

use std::hash::{Hash, Hasher};
use std::hint::black_box;

/// What a case's input is made from.
pub struct Job {
    pub(crate) params: Vec<(String, usize)>,
    pub(crate) seed: u64,
}

impl Job {
    /// The value of a parameter.
    ///
    /// # Panics
    ///
    /// If the case has not declared it with [`Case::param`].
    #[track_caller]
    pub fn param(&self, name: &str) -> usize {
        match self.params.iter().find(|(known, _)| known == name) {
            Some(&(_, value)) => value,
            None => panic!("the case has no parameter '{name}'"),
        }
    }

    /// From `--seed`. It is the same for every variant, and so must the input be.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

/// Runs a variant so many times, and gives the last output. The second argument is a copy of the
/// input, for one that consumes it.
type Batch<'a, I, O> = Box<dyn Fn(&I, Option<I>, u64) -> O + 'a>;
type Check<'a, I, O> = Box<dyn Fn(&I, &O) + 'a>;

struct Variant<'a, I, O> {
    batch: Batch<'a, I, O>,
    copy: Option<fn(&I) -> I>,
}

/// An input of type `I`, and the variants that make an `O` of it. [`Case::check`] completes it.
#[must_use = "a case runs only once it has a check and is given to `assay::run`"]
pub struct Case<'a, I, O> {
    name: String,
    unit: String,
    params: Vec<(String, Vec<usize>)>,
    names: Vec<String>,
    all_cores: bool,
    code: Code<'a, I, O>,
}

struct Code<'a, I, O> {
    input: Box<dyn Fn(&Job) -> I + 'a>,
    units: Box<dyn Fn(&I) -> usize + 'a>,
    variants: Vec<Variant<'a, I, O>>,
    check: Check<'a, I, O>,
    digest: Option<fn(&O) -> u64>,
}

impl<'a, I: 'a, O: 'a> Case<'a, I, O> {
    /// `name` is `subject/name`, in letters, digits and `_-.`. Each worker calls `input` once, off
    /// the clock.
    pub fn new(name: impl Into<String>, input: impl Fn(&Job) -> I + 'a) -> Self {
        Case {
            name: name.into(),
            unit: "call".into(),
            params: Vec::new(),
            names: Vec::new(),
            all_cores: false,
            code: Code {
                input: Box::new(input),
                units: Box::new(|_| 1),
                variants: Vec::new(),
                check: Box::new(|_, _| ()),
                digest: None,
            },
        }
    }

    /// The case runs at each of the values, or at those of `--set NAME=A,B`.
    ///
    /// # Panics
    ///
    /// If there is no value.
    #[track_caller]
    pub fn param(mut self, name: &str, values: impl IntoIterator<Item = usize>) -> Self {
        let values: Vec<usize> = values.into_iter().collect();
        assert!(!values.is_empty(), "the parameter '{name}' needs a value");
        self.params.push((name.into(), values));
        self
    }

    /// Gives times and counts per `unit` and not per call. `count` is how many one call does.
    pub fn unit(mut self, unit: &str, count: impl Fn(&I) -> usize + 'a) -> Self {
        self.unit = unit.into();
        self.code.units = Box::new(count);
        self
    }

    /// For variants that use threads. Otherwise a worker is pinned to one core.
    pub fn all_cores(mut self) -> Self {
        self.all_cores = true;
        self
    }

    /// Adds a variant. The first is the baseline. The closure is inlined into its loop, with its
    /// input and output behind [`black_box`], and the time includes dropping the output.
    pub fn variant(self, name: impl Into<String>, run: impl Fn(&I) -> O + 'a) -> Self {
        let batch = move |input: &I, _, iterations: u64| {
            let mut left = iterations;
            // One call serves every iteration, so that the code which is checked is what is timed.
            loop {
                let output = black_box(run(black_box(input)));
                left -= 1;
                if left == 0 {
                    break output;
                }
            }
        };
        self.add(name.into(), Box::new(batch), None)
    }

    /// Adds a variant that changes or uses up its input, as a sort does. Each call gets a clone that
    /// is made off the clock. The case's calls are then timed one by one, so each should take some
    /// microseconds, and their outputs are dropped off the clock.
    pub fn consuming(self, name: impl Into<String>, run: impl Fn(I) -> O + 'a) -> Self
    where
        I: Clone,
    {
        let batch = move |_: &I, copy: Option<I>, _| {
            black_box(run(black_box(
                copy.expect("a reset comes before each call"),
            )))
        };
        self.add(name.into(), Box::new(batch), Some(I::clone))
    }

    #[track_caller]
    fn add(mut self, name: String, batch: Batch<'a, I, O>, copy: Option<fn(&I) -> I>) -> Self {
        assert!(
            !self.names.contains(&name),
            "{} has two variants named '{name}'",
            self.name
        );
        self.names.push(name);
        self.code.variants.push(Variant { batch, copy });
        self
    }

    /// A variant also fails if the hash of its output differs from the baseline's.
    pub fn outputs_agree(mut self) -> Self
    where
        O: Hash,
    {
        self.code.digest = Some(|output| {
            let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
            output.hash(&mut hasher);
            hasher.finish()
        });
        self
    }

    /// Completes the case. `check` gets the input and an output, and panics if that is wrong. It
    /// judges every variant before any timing, and the last output of every timed worker.
    pub fn check(mut self, check: impl Fn(&I, &O) + 'a) -> Checked<'a> {
        self.code.check = Box::new(check);
        Checked {
            name: self.name,
            unit: self.unit,
            params: self.params,
            variants: self.names,
            all_cores: self.all_cores,
            consumes: self.code.variants.iter().any(|one| one.copy.is_some()),
            code: Box::new(self.code),
        }
    }
}

/// Digests are stored and compared across builds, and the standard hasher may change between them.
struct Fnv(u64);

impl Hasher for Fnv {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// A complete case, for [`run`](crate::run).
#[must_use = "a case runs only once it is given to `assay::run`"]
pub struct Checked<'a> {
    pub(crate) name: String,
    pub(crate) unit: String,
    pub(crate) params: Vec<(String, Vec<usize>)>,
    pub(crate) variants: Vec<String>,
    pub(crate) all_cores: bool,
    pub(crate) consumes: bool,
    pub(crate) code: Box<dyn Start + 'a>,
}

pub(crate) trait Start {
    /// Makes the input, for the variant at that place.
    fn start(&self, variant: usize, job: &Job) -> Box<dyn Steps + '_>;
}

/// One variant with its input, whatever their types.
pub(crate) trait Steps {
    fn reset(&mut self);
    /// `iterations` is at least 1. Gives the units that they came to.
    fn batch(&mut self, iterations: u64) -> u64;
    /// Panics if the last output is wrong, and gives its digest if the case has them.
    fn check(&self) -> Option<u64>;
}

struct Running<'a, I, O> {
    code: &'a Code<'a, I, O>,
    variant: &'a Variant<'a, I, O>,
    input: I,
    units: u64,
    copy: Option<I>,
    output: Option<O>,
}

impl<I, O> Start for Code<'_, I, O> {
    fn start(&self, variant: usize, job: &Job) -> Box<dyn Steps + '_> {
        let input = (self.input)(job);
        Box::new(Running {
            code: self,
            variant: &self.variants[variant],
            units: (self.units)(&input) as u64,
            input,
            copy: None,
            output: None,
        })
    }
}

impl<I, O> Steps for Running<'_, I, O> {
    fn reset(&mut self) {
        self.output = None;
        self.copy = self.variant.copy.map(|copy| copy(&self.input));
    }

    fn batch(&mut self, iterations: u64) -> u64 {
        // Dropped first, so that only one output is ever alive.
        self.output = None;
        self.output = Some((self.variant.batch)(
            &self.input,
            self.copy.take(),
            iterations,
        ));
        iterations * self.units
    }

    fn check(&self) -> Option<u64> {
        let output = self.output.as_ref().expect("a batch comes before a check");
        (self.code.check)(&self.input, output);
        self.code.digest.map(|digest| digest(output))
    }
}
