//! A linear combination, over either container.

use crate::field::Scalar;
use smallvec::{Array, SmallVec};
use std::ops::{Add, DerefMut, Sub};

/// A variable's index and its coefficient: 40 bytes.
pub type Term = (usize, Scalar);

pub trait Terms: Default + DerefMut<Target = [Term]> {
    fn insert_at(&mut self, place: usize, term: Term);
}

impl Terms for Vec<Term> {
    fn insert_at(&mut self, place: usize, term: Term) {
        self.insert(place, term);
    }
}

impl<A: Array<Item = Term>> Terms for SmallVec<A> {
    fn insert_at(&mut self, place: usize, term: Term) {
        self.insert(place, term);
    }
}

#[derive(Clone, Copy)]
pub enum Variable {
    Input(usize),
    Aux(usize),
}

/// The constant 1.
pub const ONE: Variable = Variable::Input(0);

/// Terms in ascending order of index, with the place and index of the last one to be added.
#[derive(Default)]
struct List<T> {
    terms: T,
    last: Option<(usize, usize)>,
}

impl<T: Terms> List<T> {
    fn add(&mut self, index: usize, amount: Scalar) {
        let found = match self.last {
            Some((place, last)) if last == index => Ok(place),
            Some((place, last)) if last + 1 == index => match self.terms.get(place + 1) {
                Some(next) if next.0 == index => Ok(place + 1),
                _ => Err(place + 1),
            },
            _ => self.terms.binary_search_by_key(&index, |term| term.0),
        };
        match found {
            Ok(place) => self.terms[place].1 = self.terms[place].1 + amount,
            Err(place) => self.terms.insert_at(place, (index, amount)),
        }
        self.last = Some((found.unwrap_or_else(|place| place), index));
    }

    fn evaluate(&self, values: &[Scalar]) -> Scalar {
        self.terms
            .iter()
            .fold(Scalar::ZERO, |sum, &(index, amount)| {
                sum + if amount == Scalar::ONE {
                    values[index]
                } else {
                    values[index] * amount
                }
            })
    }
}

/// It takes 96 bytes with `Vec`, and 160, 240 or 400 with 1, 2 or 4 terms inline.
#[derive(Default)]
pub struct Lc<T> {
    inputs: List<T>,
    aux: List<T>,
}

impl<T: Terms> Lc<T> {
    pub fn evaluate(&self, inputs: &[Scalar], aux: &[Scalar]) -> Scalar {
        self.inputs.evaluate(inputs) + self.aux.evaluate(aux)
    }

    fn terms(&self) -> impl Iterator<Item = (Scalar, Variable)> + '_ {
        let inputs = self
            .inputs
            .terms
            .iter()
            .map(|&(at, amount)| (amount, Variable::Input(at)));
        inputs.chain(
            self.aux
                .terms
                .iter()
                .map(|&(at, amount)| (amount, Variable::Aux(at))),
        )
    }
}

impl<T: Terms> Add<(Scalar, Variable)> for Lc<T> {
    type Output = Self;

    fn add(mut self, (amount, variable): (Scalar, Variable)) -> Self {
        match variable {
            Variable::Input(index) => self.inputs.add(index, amount),
            Variable::Aux(index) => self.aux.add(index, amount),
        }
        self
    }
}

impl<T: Terms> Add<Variable> for Lc<T> {
    type Output = Self;

    fn add(self, variable: Variable) -> Self {
        self + (Scalar::ONE, variable)
    }
}

impl<T: Terms> Sub<Variable> for Lc<T> {
    type Output = Self;

    fn sub(self, variable: Variable) -> Self {
        self + (-Scalar::ONE, variable)
    }
}

impl<T: Terms> Add<&Self> for Lc<T> {
    type Output = Self;

    fn add(self, other: &Self) -> Self {
        other.terms().fold(self, |sum, term| sum + term)
    }
}

impl<T: Terms> Sub<&Self> for Lc<T> {
    type Output = Self;

    fn sub(self, other: &Self) -> Self {
        other
            .terms()
            .fold(self, |sum, (amount, variable)| sum + (-amount, variable))
    }
}
