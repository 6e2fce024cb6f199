//! Terraform's numbers: binary floating point, with a precision that each number carries.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use dashu_base::{Abs, BitTest, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// Bits in a number written in a configuration.
const LITERAL_BITS: usize = 512;
/// Bits in a number that a function counted.
const COUNT_BITS: usize = 64;
const FLOAT_BITS: usize = 53;
/// Numbers beyond two to this power, up or down, are not folded.
const MAX_MAGNITUDE_BITS: usize = 8192;

#[derive(Clone, Debug)]
pub struct Number {
    size: Size,
    /// Also set for the negative zero of floating point.
    negative: bool,
    bits: usize,
}

#[derive(Clone, Debug)]
enum Size {
    Small(u64),
    Exact(Arc<RBig>),
    Infinite,
}

impl Number {
    /// Reads decimal text. `Err` means no number; `Ok(None)` one that is too extreme to fold.
    pub fn parse(text: &str) -> Result<Option<Self>, ()> {
        let negative = text.starts_with('-');
        let text = text.strip_prefix(['-', '+']).unwrap_or(text);
        if matches!(text, "Inf" | "inf") {
            return Ok(Some(Self { size: Size::Infinite, negative, bits: LITERAL_BITS }));
        }
        let (digits, exponent) = text.split_once(['e', 'E', 'p', 'P']).unwrap_or((text, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let all_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        if !all_digits(whole) || !all_digits(fraction) || whole.len() + fraction.len() == 0 {
            return Err(());
        }
        if let Ok(small) = text.parse() {
            return Ok(Some(Self { size: Size::Small(small), negative, bits: LITERAL_BITS }));
        }
        let exponent: i64 = exponent.parse().map_err(drop)?;
        let steps = usize::try_from(exponent.unsigned_abs()).unwrap_or(usize::MAX);
        if steps.max(digits.len()) > MAX_MAGNITUDE_BITS / 4 {
            return Ok(None);
        }
        let mantissa: UBig = format!("{whole}{fraction}").parse().map_err(drop)?;
        let base: u8 = if text.contains(['p', 'P']) { 2 } else { 10 };
        let scale = RBig::from(UBig::from(base).pow(steps));
        let size = RBig::from(mantissa) / ten_to(fraction.len());
        let size = if exponent < 0 { size / scale } else { size * scale };
        Ok(Self::rounded(&size, LITERAL_BITS).map(|number| Self { negative, ..number }))
    }

    pub fn from_float(value: f64) -> Option<Self> {
        let negative = value.is_sign_negative();
        if value.is_infinite() {
            return Some(Self { size: Size::Infinite, negative, bits: FLOAT_BITS });
        }
        Some(Self { negative, ..Self::rounded(&RBig::try_from(value).ok()?, FLOAT_BITS)? })
    }

    pub fn from_integer(value: IBig) -> Option<Self> {
        let bits = (&value).unsigned_abs().bit_len().max(COUNT_BITS);
        Self::rounded(&value.into(), bits)
    }

    /// The nearest number of `bits` bits, ties to even.
    fn rounded(value: &RBig, bits: usize) -> Option<Self> {
        let (top, bottom) = (value.numerator().unsigned_abs(), value.denominator().clone());
        if top.bit_len().abs_diff(bottom.bit_len()) > MAX_MAGNITUDE_BITS {
            return None;
        }
        let size = if bottom.is_one() && top.bit_len() <= bits {
            RBig::from(top)
        } else {
            let (up, down) = (bits + bottom.bit_len(), top.bit_len());
            let mut scale = RBig::from_parts(IBig::ONE << up, UBig::ONE << down);
            let size = RBig::from_parts(top.into(), bottom);
            if (&size * &scale).floor().unsigned_abs().bit_len() > bits {
                scale /= RBig::from(2);
            }
            RBig::from(nearest_integer(&(size * &scale))) / scale
        };
        let small = u64::try_from(size.numerator()).ok().filter(|_| size.is_int());
        let size = small.map_or_else(|| Size::Exact(Arc::new(size)), Size::Small);
        Some(Self { size, negative: value.sign() == Sign::Negative, bits })
    }

    /// The value as a fraction, unless it is infinite.
    fn exact(&self) -> Option<RBig> {
        let size = match &self.size {
            Size::Small(small) => RBig::from(*small),
            Size::Exact(size) => RBig::clone(size),
            Size::Infinite => return None,
        };
        Some(if self.negative { -size } else { size })
    }

    pub fn as_i64(&self) -> Option<i64> {
        let Size::Small(small) = self.size else { return None };
        i64::try_from(if self.negative { -i128::from(small) } else { i128::from(small) }).ok()
    }

    pub fn as_usize(&self) -> Option<usize> {
        usize::try_from(self.as_i64()?).ok()
    }

    pub fn as_integer(&self) -> Option<IBig> {
        self.exact().filter(RBig::is_int).map(|exact| exact.trunc())
    }

    pub fn to_float(&self) -> f64 {
        let size = self.exact().map_or(f64::INFINITY, |exact| exact.abs().to_f64().value());
        if self.negative { -size } else { size }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.size, Size::Small(0))
    }

    pub fn is_infinite(&self) -> bool {
        matches!(self.size, Size::Infinite)
    }

    pub fn is_negative(&self) -> bool {
        self.negative && !self.is_zero()
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        if let (Some(a), Some(b)) = (self.as_i64(), other.as_i64()) {
            return a.cmp(&b);
        }
        let rank = |it: &Self| i8::from(it.is_infinite()) * if it.negative { -1 } else { 1 };
        rank(self).cmp(&rank(other)).then_with(|| self.exact().cmp(&other.exact()))
    }

    /// Fractions are equal when they print alike, whatever their precision.
    pub fn equals(&self, other: &Self) -> bool {
        let is_fraction = |it: &Self| matches!(&it.size, Size::Exact(size) if !size.is_int());
        if self.bits != other.bits && is_fraction(self) && is_fraction(other) {
            return self.to_string() == other.to_string();
        }
        self.compare(other).is_eq()
    }

    pub fn negated(&self) -> Self {
        Self { negative: !self.negative, ..self.clone() }
    }

    pub fn abs(&self) -> Self {
        Self { negative: false, ..self.clone() }
    }

    /// Like the other operations, `None` when the result is infinite or too extreme to fold.
    pub fn add(&self, other: &Self) -> Option<Self> {
        let sum = Self::rounded(&(self.exact()? + other.exact()?), self.bits.max(other.bits))?;
        Some(Self { negative: sum.negative || (self.negative && other.negative), ..sum })
    }

    pub fn multiply(&self, other: &Self) -> Option<Self> {
        let product = Self::rounded(&(self.exact()? * other.exact()?), LITERAL_BITS)?;
        // A product grows to the precision that it needs.
        let top = product.exact()?.numerator().unsigned_abs();
        let needed = top.bit_len() - top.trailing_zeros().unwrap_or(0);
        let bits = self.bits.max(other.bits).max(needed);
        Some(Self { negative: self.negative != other.negative, bits, ..product })
    }

    pub fn divide(&self, other: &Self) -> Option<Self> {
        let (negative, bits) = (self.negative != other.negative, self.bits.max(other.bits));
        if other.is_zero() {
            return (!self.is_zero()).then_some(Self { size: Size::Infinite, negative, bits });
        }
        Some(Self { negative, ..Self::rounded(&(self.exact()? / other.exact()?), bits)? })
    }

    pub fn remainder(&self, other: &Self) -> Option<Self> {
        if other.is_zero() {
            return self.exact().map(|_| self.clone());
        }
        let times = Self::rounded(&self.divide(other)?.exact()?.trunc().into(), self.bits)?;
        let taken = Self::rounded(&(other.exact()? * times.exact()?), self.bits)?;
        let rest = Self::rounded(&(self.exact()? - taken.exact()?), self.bits)?;
        let negative_zero = self.is_zero() && self.negative && !other.negative;
        Some(Self { negative: rest.negative || negative_zero, ..rest })
    }

    pub fn floor(&self) -> Option<Self> {
        Self::rounded(&self.exact()?.floor().into(), self.bits)
    }

    pub fn ceil(&self) -> Option<Self> {
        Self::rounded(&self.exact()?.ceil().into(), self.bits)
    }

    /// The size in decimal, rounded to `places` after the point.
    pub fn fixed(&self, places: usize) -> Option<String> {
        let digits = nearest_integer(&(self.exact()?.abs() * ten_to(places))).to_string();
        let padding = "0".repeat((places + 1).saturating_sub(digits.len()));
        let mut text = padding + &digits;
        if places > 0 {
            text.insert(text.len() - places, '.');
        }
        Some(text)
    }

    /// The first `count` significant digits, and the power of ten of the first.
    pub fn digits(&self, count: usize) -> Option<(String, isize)> {
        let size = self.exact()?.abs();
        if size.is_zero() {
            return Some(("0".repeat(count), 0));
        }
        let length = |text: String| isize::try_from(text.len()).unwrap_or(isize::MAX);
        let mut power =
            length(size.numerator().to_string()) - length(size.denominator().to_string());
        if shifted(&size, -power) < RBig::ONE {
            power -= 1;
        }
        let mut digits = nearest_integer(&(shifted(&size, -power) * ten_to(count - 1))).to_string();
        if digits.len() > count {
            digits.truncate(count);
            power += 1;
        }
        Some((digits, power))
    }

    /// The fewest digits that lie within half a last bit of this number.
    pub fn shortest_digits(&self) -> Option<(String, isize)> {
        let size = self.exact()?.abs();
        let (top, bottom) = (size.numerator().unsigned_abs(), size.denominator());
        // The denominator is a power of two.
        let half_bit = RBig::from_parts(
            IBig::ONE << top.bit_len(),
            UBig::ONE << (bottom.bit_len() + self.bits),
        );
        let is_even = top.bit_len() - top.trailing_zeros().unwrap_or(0) < self.bits;
        let reads_back = |count: usize| {
            let (digits, power) = self.digits(count)?;
            let mantissa = RBig::from(digits.parse::<UBig>().ok()?) / ten_to(count - 1);
            let distance = (shifted(&mantissa, power) - &size).abs();
            (distance < half_bit || (is_even && distance == half_bit)).then_some(())
        };
        let counts: Vec<_> = (1..self.bits / 3 + 3).collect();
        self.digits(1 + counts.partition_point(|&count| reads_back(count).is_none()))
    }
}

fn ten_to(power: usize) -> RBig {
    UBig::from(10_u8).pow(power).into()
}

fn shifted(value: &RBig, power: isize) -> RBig {
    let scale = ten_to(power.unsigned_abs());
    if power < 0 { value / scale } else { value * scale }
}

/// Rounds a value that is not negative, ties to even.
fn nearest_integer(value: &RBig) -> IBig {
    let floor = value.floor();
    match (value.fract() * RBig::from(2)).cmp(&RBig::ONE) {
        Ordering::Less => floor,
        Ordering::Equal if !floor.bit(0) => floor,
        _ => floor + 1,
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self { size: Size::Small(value.unsigned_abs()), negative: value < 0, bits: COUNT_BITS }
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Self {
        Self { size: Size::Small(value as u64), negative: false, bits: COUNT_BITS }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.negative { "-" } else { "" };
        if let Size::Small(small) = self.size
            && (self.bits >= COUNT_BITS || small < 1 << FLOAT_BITS)
        {
            return write!(f, "{sign}{small}");
        }
        let Some((digits, power)) = self.shortest_digits() else {
            return f.write_str(if self.negative { "-Inf" } else { "+Inf" });
        };
        let steps = power.unsigned_abs();
        if power < 0 {
            write!(f, "{sign}0.{}{digits}", "0".repeat(steps - 1))
        } else if digits.len() > steps + 1 {
            write!(f, "{sign}{}.{}", &digits[..=steps], &digits[steps + 1..])
        } else {
            write!(f, "{sign}{digits}{}", "0".repeat(steps + 1 - digits.len()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap().unwrap()
    }

    #[test]
    fn tenths_add_up() {
        assert!(number("0.1").add(&number("0.2")).unwrap().equals(&number("0.3")));
    }

    #[test]
    fn prints_without_an_exponent() {
        assert_eq!(number("1.50e3").to_string(), "1500");
        assert_eq!(number("25e-4").to_string(), "0.0025");
        assert_eq!(number("18446744073709551617").to_string(), "18446744073709551617");
    }

    #[test]
    fn counts_divide_at_their_own_precision() {
        let third = Number::from(1_usize).divide(&Number::from(3_usize)).unwrap();
        assert_eq!(third.to_string(), "0.33333333333333333334");
    }

    #[test]
    fn extreme_exponents_are_not_folded() {
        assert!(Number::parse("1e999999999").unwrap().is_none());
        assert!(Number::parse("0x10").is_err());
    }
}
