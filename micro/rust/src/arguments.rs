//! The words that Cargo, a test runner or the user gives a benchmark program.

use std::ffi::OsString;

#[derive(Debug, Default, PartialEq)]
pub(crate) enum Mode {
    #[default]
    Test,
    Bench,
    List,
}

#[derive(Debug, Default)]
pub(crate) struct Arguments {
    pub mode: Mode,
    pub baseline: Option<String>,
    pub save_baseline: Option<String>,
    /// The options that are not this crate's, with their values.
    pub for_assay: Vec<OsString>,
    filters: Vec<String>,
    skips: Vec<String>,
    exact: bool,
    only_ignored: bool,
}

/// The options of `assay run` after which a word is a filter, and not a value.
const ASSAY_FLAGS: &[&str] = &[
    "--allow-stale",
    "--cachegrind",
    "--counters",
    "--detach",
    "--each-node",
    "--fail-if-slower",
    "--help",
    "-h",
    "--profile",
    "--quick",
    "--resume",
    "--verbose",
];

/// The standard test harness's, which scripts give to every target.
const IGNORED_FLAGS: &[&str] = &[
    "--include-ignored",
    "--no-capture",
    "--nocapture",
    "--quiet",
    "-q",
    "--show-output",
];

impl Arguments {
    pub fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Self, String> {
        let mut words: Vec<OsString> = words.into_iter().collect();
        // Cargo puts it last, where it would pass for a value that was left out.
        let (count, mut tests, mut lists) = (words.len(), false, false);
        words.retain(|word| word != "--bench");
        let benches = words.len() < count;
        let mut given = Arguments::default();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            let (name, attached) = match text.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (text.as_str(), None),
            };
            let mut value = || {
                let next = || Some(words.next()?.to_string_lossy().into_owned());
                let value = attached.map(String::from).or_else(next);
                value
                    .filter(|value| !value.starts_with('-'))
                    .ok_or(format!("{name} needs a value"))
            };
            match name {
                _ if !name.starts_with('-') => given.filters.push(text.clone()),
                "--test" => tests = true,
                "--list" => lists = true,
                "--exact" => given.exact = true,
                "--ignored" => given.only_ignored = true,
                "--skip" => given.skips.push(value()?),
                "--baseline" => given.baseline = Some(value()?),
                "--save-baseline" => given.save_baseline = Some(value()?),
                "--color" | "--test-threads" => drop(value()?),
                _ if IGNORED_FLAGS.contains(&name) => (),
                _ if attached.is_some() || ASSAY_FLAGS.contains(&name) => {
                    given.for_assay.push(word)
                }
                _ => given
                    .for_assay
                    .extend([word].into_iter().chain(words.next())),
            }
        }
        given.mode = match (lists, benches && !tests) {
            (true, _) => Mode::List,
            (false, true) => Mode::Bench,
            (false, false) => Mode::Test,
        };
        Ok(given)
    }

    pub fn wants(&self, case: &str) -> bool {
        let matches = |filter: &String| {
            if self.exact {
                case == filter
            } else {
                case.contains(filter)
            }
        };
        !self.only_ignored
            && (self.filters.is_empty() || self.filters.iter().any(matches))
            && !self.skips.iter().any(matches)
    }

    /// Whether that option of assay's is among them.
    pub fn has(&self, option: &str) -> bool {
        let named = |word: &OsString| word.to_string_lossy().split('=').next() == Some(option);
        self.for_assay.iter().any(named)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments, String> {
        Arguments::parse(line.split(' ').map(OsString::from))
    }

    #[test]
    fn a_value_is_no_filter_and_a_word_after_a_flag_is_one() {
        let given = parse("--variants vec --profile push --set=n=1 sort --bench").unwrap();
        assert_eq!(given.mode, Mode::Bench);
        assert_eq!(
            given.for_assay,
            ["--variants", "vec", "--profile", "--set=n=1"]
        );
        assert!(given.wants("a/push") && given.wants("a/sorted") && !given.wants("a/vec"));
    }

    #[test]
    fn filters_are_those_of_the_standard_harness() {
        let given = parse("a/ --skip slow --test-threads 1 --nocapture").unwrap();
        assert!(given.mode == Mode::Test && given.for_assay.is_empty());
        assert!(given.wants("a/quick") && !given.wants("a/slow") && !given.wants("b/quick"));
        let given = parse("--exact a/sort").unwrap();
        assert!(given.wants("a/sort") && !given.wants("a/sorted"));
        assert!(!parse("--list --format terse --ignored")
            .unwrap()
            .wants("a/sort"));
        assert_eq!(parse("--test --bench").unwrap().mode, Mode::Test);
    }

    #[test]
    fn cargos_last_word_is_not_taken_for_a_value() {
        assert_eq!(
            parse("--baseline --bench").unwrap_err(),
            "--baseline needs a value"
        );
        assert_eq!(parse("--time --bench").unwrap().for_assay, ["--time"]);
    }
}
