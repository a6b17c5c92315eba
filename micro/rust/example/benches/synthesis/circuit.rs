//! Rounds in the manner of SHA-256's, as rank-1 constraints over bits. Most rows have one to three
//! terms on each side, and a sum of words makes a long one.

use crate::field::Scalar;
use crate::lc::{Lc, Terms, Variable, ONE};
use std::array;
use std::marker::PhantomData;

/// The values of A, B and C, where A * B = C.
pub type Row = [Scalar; 3];

#[derive(Clone, Copy)]
struct Bit {
    variable: Variable,
    value: bool,
}

/// The lowest bit is first.
type Word = [Bit; 32];

fn value_of(word: &Word) -> u32 {
    word.iter()
        .rev()
        .fold(0, |sum, bit| sum << 1 | u32::from(bit.value))
}

struct System<T> {
    aux: Vec<Scalar>,
    rows: Vec<Row>,
    container: PhantomData<T>,
}

impl<T: Terms> System<T> {
    fn allocate(&mut self, value: bool) -> Bit {
        self.aux.push(value.into());
        Bit {
            variable: Variable::Aux(self.aux.len() - 1),
            value,
        }
    }

    fn enforce(&mut self, a: Lc<T>, b: Lc<T>, c: Lc<T>) {
        self.rows
            .push([&a, &b, &c].map(|side| side.evaluate(&[Scalar::ONE], &self.aux)));
    }

    /// A bit joins a combination through one of its own.
    fn lc(bit: Bit, amount: Scalar) -> Lc<T> {
        Lc::default() + (amount, bit.variable)
    }

    fn new_bit(&mut self, value: bool) -> Bit {
        let (bit, zero) = (self.allocate(value), Lc::default);
        self.enforce(zero() + ONE - bit.variable, zero() + bit.variable, zero());
        bit
    }

    fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let (result, zero) = (self.allocate(a.value ^ b.value), Lc::default);
        let (a, b) = (a.variable, b.variable);
        self.enforce(zero() + a + a, zero() + b, zero() + a + b - result.variable);
        result
    }

    fn choose(&mut self, a: Bit, b: Bit, c: Bit) -> Bit {
        let result = self.allocate(if a.value { b.value } else { c.value });
        let (zero, lc) = (Lc::default, |bit| Self::lc(bit, Scalar::ONE));
        self.enforce(
            zero() + &lc(b) - &lc(c),
            lc(a),
            zero() + result.variable - &lc(c),
        );
        result
    }

    fn majority(&mut self, a: Bit, b: Bit, c: Bit) -> Bit {
        let result = self.allocate(if b.value == c.value { b.value } else { a.value });
        let both = self.allocate(b.value & c.value);
        let (zero, lc) = (Lc::default, |bit| Self::lc(bit, Scalar::ONE));
        self.enforce(
            zero() + b.variable,
            zero() + c.variable,
            zero() + both.variable,
        );
        self.enforce(
            lc(both) + &lc(both) - &lc(b) - &lc(c),
            lc(a),
            lc(both) - result.variable,
        );
        result
    }

    fn mix(&mut self, word: &Word, turns: [usize; 3]) -> Word {
        array::from_fn(|place| {
            let [a, b, c] = turns.map(|turn| word[(place + turn) % 32]);
            let first = self.xor(a, b);
            self.xor(first, c)
        })
    }

    fn packed(sum: Lc<T>, bits: &[Bit]) -> Lc<T> {
        let step = |(sum, power), &bit| (sum + &Self::lc(bit, power), power + power);
        bits.iter().fold((sum, Scalar::ONE), step).0
    }

    /// Of up to eight words, modulo 2^32.
    fn sum(&mut self, words: &[Word]) -> Word {
        let total: u64 = words.iter().map(|word| u64::from(value_of(word))).sum();
        let bits: [Bit; 35] = array::from_fn(|place| self.new_bit(total >> place & 1 == 1));
        let addends = words
            .iter()
            .fold(Lc::default(), |sum, word| Self::packed(sum, word));
        self.enforce(
            addends,
            Lc::default() + ONE,
            Self::packed(Lc::default(), &bits),
        );
        array::from_fn(|place| bits[place])
    }

    fn new_word(&mut self, value: u32) -> Word {
        array::from_fn(|place| self.new_bit(value >> place & 1 == 1))
    }
}

const TURNS_OF_A: [usize; 3] = [2, 13, 22];
const TURNS_OF_E: [usize; 3] = [6, 11, 25];

pub struct Circuit {
    start: [u32; 8],
    /// A word for each round.
    message: Vec<u32>,
}

impl Circuit {
    pub fn new(rounds: usize, mut seed: u64) -> Circuit {
        let mut random = || {
            seed = seed
                .wrapping_mul(6364136223846793005)
                .wrapping_add(1442695040888963407);
            (seed >> 32) as u32
        };
        Circuit {
            start: array::from_fn(|_| random()),
            message: (0..rounds).map(|_| random()).collect(),
        }
    }

    pub fn rows(&self) -> usize {
        let (word, mix, choice, majority, sum) = (32, 64, 32, 64, 36);
        8 * word + self.message.len() * (word + 2 * mix + choice + majority + 2 * sum) + 1
    }

    /// The last row's A is the first word of the final state.
    pub fn synthesise<T: Terms>(&self) -> Vec<Row> {
        let (aux, rows) = (
            Vec::with_capacity(self.rows()),
            Vec::with_capacity(self.rows()),
        );
        let mut system = System::<T> {
            aux,
            rows,
            container: PhantomData,
        };
        let mut state = self.start.map(|value| system.new_word(value));
        for &value in &self.message {
            let [a, b, c, d, e, f, g, h] = state;
            let word = system.new_word(value);
            let (mixed_a, mixed_e) = (system.mix(&a, TURNS_OF_A), system.mix(&e, TURNS_OF_E));
            let choice = array::from_fn(|at| system.choose(e[at], f[at], g[at]));
            let majority = array::from_fn(|at| system.majority(a[at], b[at], c[at]));
            let new_a = system.sum(&[h, mixed_e, choice, word, mixed_a, majority]);
            let new_e = system.sum(&[h, mixed_e, choice, word, d]);
            state = [new_a, a, b, c, new_e, e, f, g];
        }
        let output = Lc::default() + (Scalar::from_word(value_of(&state[0])), ONE);
        system.enforce(
            System::packed(Lc::default(), &state[0]),
            Lc::default() + ONE,
            output,
        );
        system.rows
    }

    /// The same word, from plain integers.
    pub fn expected_output(&self) -> Scalar {
        let mix = |word: u32, turns: [usize; 3]| {
            turns
                .iter()
                .fold(0, |mixed, &turn| mixed ^ word.rotate_right(turn as u32))
        };
        let sum = |words: &[u32]| {
            words
                .iter()
                .fold(0, |sum: u32, &word| sum.wrapping_add(word))
        };
        let state = self
            .message
            .iter()
            .fold(self.start, |[a, b, c, d, e, f, g, h], &word| {
                let shared = sum(&[h, mix(e, TURNS_OF_E), (e & f) ^ (!e & g), word]);
                let new_a = sum(&[shared, mix(a, TURNS_OF_A), (a & b) ^ (a & c) ^ (b & c)]);
                [new_a, a, b, c, sum(&[shared, d]), e, f, g]
            });
        Scalar::from_word(state[0])
    }
}
