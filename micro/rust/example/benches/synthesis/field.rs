//! The scalars of BLS12-381, in Montgomery form.

use std::ops::{Add, Mul, Neg};

const MODULUS: [u64; 4] = [
    0xffff_ffff_0000_0001,
    0x53bd_a402_fffe_5bfe,
    0x3339_d808_09a1_d805,
    0x73ed_a753_299d_7d48,
];
/// -1 / MODULUS, modulo 2^64.
const INVERSE: u64 = 0xffff_fffe_ffff_ffff;

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub struct Scalar([u64; 4]);

/// Gives the difference, and whether it wrapped.
fn subtract(mut a: [u64; 4], b: [u64; 4]) -> ([u64; 4], bool) {
    let mut borrow = 0;
    for (limb, other) in a.iter_mut().zip(b) {
        let wide = u128::from(*limb).wrapping_sub(u128::from(other) + borrow);
        (*limb, borrow) = (wide as u64, wide >> 127);
    }
    (a, borrow == 1)
}

impl Scalar {
    pub const ZERO: Scalar = Scalar([0; 4]);
    /// 2^256, modulo MODULUS.
    pub const ONE: Scalar = Scalar([
        0x0000_0001_ffff_fffe,
        0x5884_b7fa_0003_4802,
        0x998c_4fef_ecbc_4ff5,
        0x1824_b159_acc5_056f,
    ]);

    pub fn from_word(word: u32) -> Scalar {
        (0..32).rev().fold(Scalar::ZERO, |sum, place| {
            sum + sum + Scalar::from(word >> place & 1 == 1)
        })
    }

    /// Of limbs below twice the modulus.
    fn reduced(limbs: [u64; 4]) -> Scalar {
        let (less, wrapped) = subtract(limbs, MODULUS);
        Scalar(if wrapped { limbs } else { less })
    }
}

impl From<bool> for Scalar {
    fn from(bit: bool) -> Scalar {
        if bit {
            Scalar::ONE
        } else {
            Scalar::ZERO
        }
    }
}

impl Add for Scalar {
    type Output = Scalar;

    fn add(mut self, other: Scalar) -> Scalar {
        let mut wide = 0;
        for (limb, other) in self.0.iter_mut().zip(other.0) {
            wide = (wide >> 64) + u128::from(*limb) + u128::from(other);
            *limb = wide as u64;
        }
        Scalar::reduced(self.0)
    }
}

impl Neg for Scalar {
    type Output = Scalar;

    fn neg(self) -> Scalar {
        Scalar::reduced(subtract(MODULUS, self.0).0)
    }
}

impl Mul for Scalar {
    type Output = Scalar;

    /// A call, as it is into blst.
    #[inline(never)]
    fn mul(self, other: Scalar) -> Scalar {
        let mut wide = [0; 8];
        for (place, limb) in other.0.into_iter().enumerate() {
            add_multiple(&mut wide[place..], self.0, limb);
            let clearing = wide[place].wrapping_mul(INVERSE);
            add_multiple(&mut wide[place..], MODULUS, clearing);
        }
        Scalar::reduced([wide[4], wide[5], wide[6], wide[7]])
    }
}

/// The modulus has a bit to spare, so the fifth limb does not overflow.
fn add_multiple(sum: &mut [u64], limbs: [u64; 4], factor: u64) {
    let mut carry = 0;
    for (total, limb) in sum.iter_mut().zip(limbs) {
        let wide = u128::from(*total) + u128::from(limb) * u128::from(factor) + carry;
        (*total, carry) = (wide as u64, wide >> 64);
    }
    sum[4] += carry as u64;
}
